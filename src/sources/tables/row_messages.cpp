// What a RowDecoder says about odd cells.
#include "core/convert.hpp"
#include "sources/columns/column_doubts.hpp"
#include "sources/tables/row_decoder.hpp"

namespace stoker::tables {
namespace {

Option dtype_option(const FieldPlan& plan) {
  return Option(plan.field.name == "label" ? "label_dtype" : "dtype");
}

std::string remedy_for_length(const FieldPlan& plan) {
  if (plan.form == Form::sequence) return "Only the outermost list may vary, so pad those within.";
  return formatted(
      "Mend the cell, or if the lengths vary, make it the only column of {}, with no {}.",
      Option(plan.field.name), Option("shape"));
}

// Null if none has one.
const OddCell* first_of(std::span<const Findings> findings,
                        std::optional<OddCell> Findings::*kind) {
  for (const Findings& some : findings) {
    if (const std::optional<OddCell>& cell = some.*kind) return &*cell;
  }
  return nullptr;
}

}  // namespace

std::string RowDecoder::place_of(std::int64_t row, std::size_t column) const {
  return formatted("{}, {}", table_.origin(row), choice_.columns[column].title);
}

std::string RowDecoder::explain_missing(const FieldPlan& plan) const {
  if (plan.form == Form::picture) {
    return "the picture is missing. Mend the cell, or leave the row out.";
  }
  if (plan.form == Form::classes) {
    return formatted(
        "the label is missing. Mend the cell, or set {} to a number that is no class's, such as "
        "-1.",
        Option("missing"));
  }
  if (missing_ && !element_bits(*missing_, plan.field.dtype)) {
    return formatted("the value is missing, and {} cannot hold that of {}, {}. Change that or {}.",
                     plan.field.dtype, Option("missing"), *missing_, dtype_option(plan));
  }
  return formatted(
      "the value is missing. Set {} to a number or nan to stand in for it, or leave the column out "
      "with {}.",
      Option("missing"), Option("skip"));
}

Fault RowDecoder::fault_of(const OddCell& cell) const {
  const FieldPlan& plan =
      *(std::ranges::upper_bound(fields_, cell.column, {}, &FieldPlan::first_column) - 1);
  std::string cause;
  switch (cell.flaw) {
    case Flaw::missing:
      cause = explain_missing(plan);
      break;
    case Flaw::unfit:
      cause = formatted("{} does not fit {}. Set {} to a type that holds it.", cell.value,
                        plan.field.dtype, dtype_option(plan));
      break;
    case Flaw::other_length:
      cause = formatted("a list has {} values, but the shape must be {}. {}", cell.value,
                        plan.shapes[cell.column - plan.first_column], remedy_for_length(plan));
      break;
    case Flaw::too_long:
      cause = formatted("a list of {} values is over the limit of {}. Split it.", cell.value,
                        readable_bytes(kMaxSampleBytes));
      break;
    case Flaw::unknown_class:
      cause = formatted("{} is not one of the {} classes. List them all in {}, or mend the cell.",
                        cell.value, numbering_.class_names.size(), Option("classes"));
      break;
    case Flaw::stray_index:
      cause = "the indices of a sparse vector do not suit its size and values. Mend the cell.";
      break;
  }
  return Fault::bad_row(data_error("{}: {}", place_of(cell.row, cell.column), cause));
}

std::string RowDecoder::notes(std::span<const Findings> findings) const {
  std::string lines = table_.notes + choice_.notes + numbering_.notes;
  if (const OddCell* cell = first_of(findings, &Findings::rounded)) {
    const FieldPlan& plan = cell->column < choice_.data ? fields_.front() : fields_.back();
    lines += doubt_line(
        "{}: {} is rounded, since {} cannot hold it. If every digit matters, set {} to a type that "
        "does, or leave the column out with {}.",
        place_of(cell->row, cell->column), cell->value, plan.field.dtype, dtype_option(plan),
        Option("skip"));
  }
  for (std::size_t element = 0; element < choice_.categories; ++element) {
    Findings::Acquaintance met;
    for (const Findings& some : findings) {
      met.knows_one = met.knows_one || some.categories[element].knows_one;
      if (!met.stranger) met.stranger = some.categories[element].stranger;
    }
    if (met.knows_one || !met.stranger) continue;
    lines += doubt_foreign_vocabulary(
        formatted("{}, {}", table_.name, choice_.columns[choice_.data + element].title),
        *met.stranger);
  }
  if (const OddCell* cell = first_of(findings, &Findings::missing_label)) {
    lines += doubt_missing_label(place_of(cell->row, cell->column), *missing_,
                                 fields_.back().field.dtype, numbering_.class_names.size());
  }
  return lines;
}

}  // namespace stoker::tables
