#include <cmath>

#include "core/messages.hpp"
#include "sources/text/doubts/doubts.hpp"
#include "sources/text/numbers.hpp"

namespace stoker {
namespace {

// Whether eight digits, as many as 2^24 has, stand together before any decimal mark.
bool has_long_whole_part(std::string_view text, const Syntax& syntax) {
  constexpr std::size_t kDigits = 8;
  for (std::size_t at = kDigits - 1; at < text.size(); at += kDigits) {
    if (!is_digit(text[at])) continue;
    std::size_t begin = at;
    while (begin > 0 && is_digit(text[begin - 1])) --begin;
    while (at < text.size() && is_digit(text[at])) ++at;
    const bool fraction =
        begin > 0 && text[begin - 1] == syntax.decimal && syntax.decimal != syntax.delimiter;
    if (at - begin >= kDigits && !fraction) return true;
  }
  return false;
}

// A number with an exponent is a measurement, and makes no claim to its last digit.
bool is_rounded_by_f32(std::string_view cell, char decimal) {
  if (cell.find_first_of("eE") != std::string_view::npos) return false;
  const double value = parse_double(cell, decimal).value_or(0);
  return std::abs(value) > 0x1p24 && std::abs(value) < 0x1p64 && value == std::trunc(value) &&
         static_cast<float>(value) != value;
}

}  // namespace

std::string doubt_rounding(const TextLayout& layout, std::string_view row, std::int64_t line) {
  if (!has_long_whole_part(row, layout.syntax)) return {};
  CellCutter cutter(row, layout.syntax);
  for (std::size_t column = 0; column < layout.width && !cutter.done(); ++column) {
    const std::string_view cell = cutter.next().text;
    if (layout.uses[column] != ColumnUse::data || !is_rounded_by_f32(cell, layout.syntax.decimal)) {
      continue;
    }
    return doubt_line(
        "{}, line {}, {}: {} is rounded, since f32 holds whole numbers only up to 16777216. If "
        "every digit matters, set {} to f64 or i64, or leave the column out with {}.",
        layout.file, line, column_name(layout, column), in_quotes(cell), Option("dtype"),
        Option("skip"));
  }
  return {};
}

}  // namespace stoker
