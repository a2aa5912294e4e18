#include "sources/text/parse/row_parser.hpp"

#include <cmath>

#include "core/convert.hpp"
#include "core/elements.hpp"
#include "core/fields.hpp"
#include "core/messages.hpp"
#include "sources/text/category_scan.hpp"
#include "sources/text/numbers.hpp"
#include "sources/text/parse/plain_cells.hpp"

namespace stoker {
namespace {

// Returns false if `dtype` cannot hold `value`, rounding apart.
bool store_value(double value, DType dtype, std::byte* out) {
  return convert_elements(reinterpret_cast<const std::byte*>(&value), DType::f64, out, dtype, 1,
                          Fidelity::rounded) == 1;
}

}  // namespace

RowParser::RowParser(TextLayout layout, LabelCoding labels, std::vector<Vocabulary> vocabularies,
                     const CsvOptions& options)
    : layout_(std::move(layout)),
      labels_(std::move(labels)),
      vocabularies_(std::move(vocabularies)),
      dtype_(options.dtype),
      missing_(options.missing) {
  if (!layout_.data_columns.empty()) {
    schema_.push_back({"data", dtype_, {std::ssize(layout_.data_columns)}});
  }
  if (!vocabularies_.empty()) {
    schema_.push_back({"categories", DType::i32, {std::ssize(vocabularies_)}});
  }
  if (const std::int64_t count = std::ssize(layout_.label_columns); count > 0) {
    schema_.push_back({"label", labels_.dtype, count == 1 ? Shape{} : Shape{count}});
  }
  check_schema(schema_);
  if (!options.shape.empty()) {
    try {
      schema_[0] = reshaped(schema_[0], options.shape);
    } catch (const OptionError& error) {
      throw option_error("{}: {} Or check {} and {}.", layout_.file, error, Option("label"),
                         Option("skip"));
    }
  }
  for (const std::string& name : labels_.classes) {
    if (!class_numbers_.emplace(name, class_numbers_.size()).second) {
      throw option_error("{} has {} twice. Name each class once.", Option("classes"),
                         in_quotes(name));
    }
  }
}

std::optional<std::string> RowParser::parse(std::string_view record, const ColumnSet& columns,
                                            std::size_t row) const {
  std::byte* const data = columns.at(0, row);
  CellCutter cutter(record, layout_.syntax);
  for (const TextLayout::Stretch& stretch : layout_.stretches) {
    for (std::size_t i = 0; i < stretch.count; ++i) {
      if (stretch.use == ColumnUse::data) {
        const CellsTaken plain =
            parse_plain_cells(cutter.rest(), layout_.syntax, dtype_, stretch.count - i,
                              data + (stretch.first_element + i) * size_of(dtype_));
        if (plain.cells > 0) cutter.skip(plain.bytes);
        i += plain.cells;
        if (i == stretch.count) break;
      }
      if (cutter.done()) return explain_width(record);
      const Cell cell = cutter.next();
      const std::size_t element = stretch.first_element + i;
      if (cell.malformed || !parse_as_used(cell, stretch.use, element, columns, row)) {
        return explain(record, cell, stretch.first_column + i);
      }
    }
  }
  return cutter.done() ? std::nullopt : explain_width(record);
}

bool RowParser::parse_as_used(const Cell& cell, ColumnUse use, std::size_t element,
                              const ColumnSet& columns, std::size_t row) const {
  if (use == ColumnUse::data) {
    return parse_cell(cell, dtype_, columns.at(0, row) + element * size_of(dtype_));
  }
  if (use == ColumnUse::label) {
    return parse_label(cell,
                       columns.at(columns.fields() - 1, row) + element * size_of(labels_.dtype));
  }
  if (use == ColumnUse::category) {
    store(columns.at(layout_.data_columns.empty() ? 0 : 1, row) + element * sizeof(std::int32_t),
          category_of(cell, vocabularies_[element]));
  }
  return true;
}

bool RowParser::parse_cell(const Cell& cell, DType dtype, std::byte* out) const {
  const char decimal = layout_.syntax.decimal;
  const bool parsed = parse_element(cell.text, decimal, dtype, out);
  if (!missing_ || (parsed && !std::isnan(load_as_double(out, dtype)))) return parsed;
  return is_missing_or_nan(cell.text, decimal) && store_value(*missing_, dtype, out);
}

bool RowParser::missing_is_a_class() const {
  const double value = missing_.value_or(-1);
  return value >= 0 && value < static_cast<double>(class_numbers_.size());
}

bool RowParser::parse_label(const Cell& cell, std::byte* out) const {
  if (class_numbers_.empty()) return parse_cell(cell, labels_.dtype, out);
  auto found = class_numbers_.find(cell.text);
  if (found == class_numbers_.end()) found = class_numbers_.find(name_in(cell));
  if (found != class_numbers_.end()) {
    return store_value(static_cast<double>(found->second), labels_.dtype, out);
  }
  return missing_ && !missing_is_a_class() &&
         kind_of(cell.text, layout_.syntax.decimal) == CellKind::missing &&
         store_value(*missing_, labels_.dtype, out);
}

std::optional<std::string> RowParser::explain_width(std::string_view record) const {
  const std::size_t width = width_of(layout_, record);
  if (width == layout_.width) return std::nullopt;
  return formatted(
      ": expected {} columns but found {} in {}. Mend or remove the line, or check {}.",
      layout_.width, width, in_quotes(record), Option("delimiter"));
}

std::string RowParser::explain(std::string_view record, const Cell& cell,
                               std::size_t column) const {
  const std::string start =
      formatted(", {}: {}", column_name(layout_, column), in_quotes(cell.text));
  if (cell.malformed) {
    return formatted(
        "{} goes on after its closing quote. Mend the quoting, or set {} to no if quotes are "
        "ordinary characters here.",
        start, Option("quotes"));
  }
  // In a ragged row the cells are out of place, and that is the thing to mend.
  if (const std::optional<std::string> ragged = explain_width(record)) return *ragged;

  const bool is_label = layout_.uses[column] == ColumnUse::label;
  const DType dtype = is_label ? labels_.dtype : dtype_;
  const Option dtype_option(is_label ? "label_dtype" : "dtype");
  const char decimal = layout_.syntax.decimal;
  if (is_missing_or_nan(cell.text, decimal)) {
    if (is_label && !class_numbers_.empty()) {
      return formatted(
          "{} is a missing label. Mend the cell, set {} to a number that is no class's, such as "
          "-1, or if it is a name, list it in {}.",
          start, Option("missing"), Option("classes"));
    }
    if (missing_) {
      return formatted("{} is missing, and {} cannot hold the value of {}, {}. Change that or {}.",
                       start, dtype, Option("missing"), *missing_, dtype_option);
    }
    return formatted(
        "{} is a missing value. Set {} to a number or nan to stand in for it, or leave the column "
        "out with {}.",
        start, Option("missing"), Option("skip"));
  }
  if (is_label && !class_numbers_.empty()) {
    if (class_numbers_.contains(name_in(cell))) {
      return formatted("{} is a class whose number {} cannot hold. Change {}.", start, dtype,
                       Option("label_dtype"));
    }
    return formatted("{} is not one of the {} classes. List them all in {}, or mend the cell.",
                     start, class_numbers_.size(), Option("classes"));
  }
  if (is_number(kind_of(cell.text, decimal))) {
    return formatted("{} does not fit {}. Set {} to a type that holds it.", start, dtype,
                     dtype_option);
  }
  const char other_mark = decimal == '.' ? ',' : '.';
  if (parse_double(cell.text, other_mark)) {
    return formatted(
        "{} is not a number with '{}' as its decimal mark. If that is '{}', set {}; if it marks "
        "thousands, save the file without them.",
        start, decimal, other_mark, Option("decimal"));
  }
  const std::string remedy =
      is_label ? formatted("name the classes with {}, or choose another", Option("classes"))
               : formatted("list the column in {}, leave it out with {}, or make it the",
                           Option("categorical"), Option("skip"));
  return formatted(
      "{} is not a number. Mend the cell, {} {}. If the line is no sample, see {} and {}.", start,
      remedy, Option("label"), Option("header"), Option("skip_lines"));
}

}  // namespace stoker
