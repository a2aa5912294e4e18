#include "sources/text/label_scan.hpp"

#include <algorithm>
#include <cmath>

#include "core/convert.hpp"
#include "core/messages.hpp"
#include "core/text.hpp"
#include "sources/columns/column_choice.hpp"
#include "sources/columns/column_doubts.hpp"
#include "sources/text/doubts/doubts.hpp"
#include "sources/text/numbers.hpp"

namespace stoker {
namespace {

constexpr std::size_t kMaxClasses = std::size_t{1} << 20;
constexpr std::size_t kMaxClassBytes = std::size_t{64} << 20;

// Such as $1,200, 12% or 2020-01-31: amounts and dates, which are no names of classes.
bool is_dressed_number(std::string_view text) {
  const auto is_letter = [](char letter) {
    return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z';
  };
  return text.find_first_of("0123456789") != std::string_view::npos &&
         std::ranges::none_of(text, is_letter);
}

}  // namespace

LabelScan::LabelScan(const TextLayout& layout, const CsvOptions& options)
    : layout_(layout),
      options_(options),
      seeks_missing_(doubts_missing_labels(options.missing, !layout.data_columns.empty())) {}

void LabelScan::count(const Record& record, std::int64_t line) {
  const auto take = [&](const Cell& cell, std::size_t column) {
    count_cell(cell, record.text);
    if (seeks_missing_ && is_missing_or_nan(cell.text, layout_.syntax.decimal) &&
        std::ranges::count(options_.classes, cell.text) == 0 && is_whole(record.text)) {
      seeks_missing_ = false;
      first_missing_ =
          formatted("{}, line {}, {}", layout_.file, line, column_name(layout_, column));
    }
  };
  const std::vector<std::size_t>& labels = layout_.label_columns;
  // The last column of a wide row is found from the end, without cutting all the others.
  if (labels.size() == 1 && labels[0] + 1 == layout_.width && !record.has_quotes) {
    const char delimiter = layout_.syntax.delimiter;
    const std::size_t at =
        delimiter == ' ' ? record.text.find_last_of(" \t") : record.text.rfind(delimiter);
    const Cell last = CellCutter(record.text.substr(at + 1), layout_.syntax).next();
    if (labels[0] > 0 && at != std::string_view::npos && !last.text.empty()) {
      return take(last, labels[0]);
    }
  }
  std::size_t left = labels.size();
  CellCutter cutter(record.text, layout_.syntax);
  for (std::size_t column = 0; left > 0 && !cutter.done(); ++column) {
    const Cell cell = cutter.next();
    if (layout_.uses[column] != ColumnUse::label) continue;
    take(cell, column);
    --left;
  }
}

bool LabelScan::is_whole(std::string_view row) const {
  return width_of(layout_, row) == layout_.width;
}

void LabelScan::count_cell(const Cell& cell, std::string_view row) {
  const char decimal = layout_.syntax.decimal;
  // As labels they are names, and may have others beside them.
  const CellKind kind = is_boolean(cell.text) ? CellKind::text : kind_of(cell.text, decimal);
  // A missing class is often written nan, and does not make the other classes reals.
  const bool is_real = kind == CellKind::real && lower_case(cell.text) != "nan";
  const bool is_new_name =
      kind == CellKind::text && options_.classes.empty() && !names_.contains(cell.text);
  // A ragged row must not change how the others are read. Only such cells could, so only their rows
  // are cut.
  if ((is_new_name || (is_real && reals_ == 0)) && !is_whole(row)) return;

  if (cells_++ == 0) first_ = cell.text;
  if (!varies_ && cell.text != first_) {
    const std::optional<double> value = parse_double(cell.text, decimal);
    varies_ = !value || value != parse_double(first_, decimal);
  }
  if (is_number(kind)) ++numbers_;
  if (is_real) ++reals_;
  if (kind != CellKind::text) return;
  ++words_;
  if (is_dressed_number(cell.text)) ++numeric_words_;
  if (!is_new_name) return;
  if (names_.size() == kMaxClasses || name_bytes_ + cell.text.size() > kMaxClassBytes) {
    throw data_error(
        "{}: {} holds more names than the limit of {} classes or {}. Choose another column with "
        "{}.",
        layout_.file, column_name(layout_, layout_.label_columns[0]), kMaxClasses,
        readable_bytes(kMaxClassBytes), Option("label"));
  }
  if (names_.insert(name_in(cell)).second) name_bytes_ += cell.text.size();
}

// A few words among numbers are mistakes, and are reported when their rows are read.
bool LabelScan::needs_classes() const {
  const bool amounts = layout_.label_guessed && 2 * numeric_words_ > words_;
  return options_.classes.empty() && words_ > numbers_ && !amounts;
}

LabelCoding LabelScan::coding() const {
  LabelCoding coding{.classes = needs_classes() ? names() : options_.classes, .guesses = {}};
  if (layout_.label_columns.empty()) return coding;
  const bool fills_with_reals = options_.missing &&
                                *options_.missing != std::trunc(*options_.missing) &&
                                cells_ > numbers_ + words_;
  const bool real = coding.classes.empty() && (reals_ > 0 || fills_with_reals);
  coding.dtype = options_.label_dtype.value_or(real ? options_.target_dtype : DType::i64);
  if (needs_classes()) {
    coding.guesses =
        guess_line(Option("classes"), "{} classes, numbered in sorted order", names_.size());
  } else if (coding.classes.empty() && !options_.label_dtype) {
    coding.guesses =
        guess_line(Option("label_dtype"), "{}", real ? "real-valued targets" : "integer labels");
  }
  return coding;
}

std::string LabelScan::doubts() const {
  std::string lines = needs_classes() ? doubt_class_names(layout_, names()) : "";
  if (first_missing_.empty()) return lines;
  const LabelCoding labels = coding();
  if (!element_bits(*options_.missing, labels.dtype)) return lines;  // that makes a bad row
  return lines + doubt_missing_label(first_missing_, *options_.missing, labels.dtype,
                                     labels.classes.size());
}

void LabelScan::require_sensible_guess() const {
  if (!layout_.label_guessed || cells_ < kFewestToJudge) return;
  const std::string label = formatted("{}: {} was taken for the label", layout_.file,
                                      column_name(layout_, layout_.label_columns[0]));
  const std::string remedy =
      formatted("Choose the column with {}: 0 for the first, or none.", Option("label"));
  if (!varies_) {
    throw data_error("{}, but it is {} in all {} rows. {}", label, in_quotes(first_), cells_,
                     remedy);
  }
  if (needs_classes() && std::ssize(names_) == cells_) {
    throw data_error("{}, but it holds other text in each of the {} rows, such as {}. {}", label,
                     cells_, in_quotes(first_), remedy);
  }
}

}  // namespace stoker
