#include <algorithm>
#include <array>
#include <cmath>

#include "core/messages.hpp"
#include "core/text.hpp"
#include "sources/text/doubts/doubts.hpp"
#include "sources/text/numbers.hpp"

namespace stoker {
namespace {

constexpr std::size_t kColumnsSummed = 64;

// The first columns that are in use, with 0 for what is no number.
std::vector<double> summands_in(const TextLayout& layout, std::string_view row) {
  std::vector<double> values;
  CellCutter cutter(row, layout.syntax);
  for (const ColumnUse use : layout.uses) {
    if (values.size() == kColumnsSummed) break;
    const std::string_view cell = cutter.done() ? "" : cutter.next().text;
    if (use == ColumnUse::skip || use == ColumnUse::category) continue;
    const double value = parse_double(cell, layout.syntax.decimal).value_or(0);
    values.push_back(std::isfinite(value) ? value : 0);
  }
  return values;
}

// Such a word stands at the left of its row.
bool is_called_total(const TextLayout& layout, std::string_view row) {
  constexpr auto kWords =
      std::to_array<std::string_view>({"total", "totals", "grand total", "sum", "average"});
  CellCutter cutter(row, layout.syntax);
  for (int i = 0; i < 3 && !cutter.done(); ++i) {
    std::string_view cell = cutter.next().text.substr(0, 16);
    if (cell.ends_with(':')) cell.remove_suffix(1);
    if (std::ranges::count(kWords, lower_case(cell)) > 0) return true;
  }
  return false;
}

// Evenly spread, from the last of `rows` upwards.
std::vector<std::string_view> some_rows(const RowText& row_text, std::size_t rows) {
  const std::size_t count = std::min<std::size_t>(rows, 32);
  std::vector<std::string_view> some(count);
  for (std::size_t i = 0; i < count; ++i) some[i] = row_text(rows - 1 - i * rows / count);
  return some;
}

bool towers_over(const TextLayout& layout, const std::vector<double>& last,
                 const std::vector<std::string_view>& others, double factor) {
  std::vector<double> highest(last.size());
  for (const std::string_view row : others) {
    const std::vector<double> values = summands_in(layout, row);
    for (std::size_t i = 0; i < last.size(); ++i) {
      highest[i] = std::max(highest[i], std::abs(values[i]));
    }
  }
  std::size_t filled = 0;
  std::size_t above = 0;
  for (std::size_t i = 0; i < last.size(); ++i) {
    if (highest[i] == 0) continue;
    ++filled;
    if (std::abs(last[i]) > factor * highest[i]) ++above;
  }
  return above > 0 && 2 * above >= filled;
}

// Some columns of such a row may hold averages, or nothing.
bool holds_sums(const TextLayout& layout, const std::vector<double>& last, const RowText& row_text,
                std::size_t rows) {
  struct Sum {
    double value = 0;
    std::size_t terms = 0;
    bool whole = true;
  };
  std::vector<Sum> sums(last.size());
  for (std::size_t row = 0; row < rows; ++row) {
    const std::vector<double> values = summands_in(layout, row_text(row));
    for (std::size_t i = 0; i < last.size(); ++i) {
      sums[i].value += values[i];
      if (values[i] != 0) ++sums[i].terms;
      sums[i].whole = sums[i].whole && values[i] == std::trunc(values[i]);
    }
  }
  constexpr std::size_t kTooManyForChance = 6;
  std::size_t filled = 0;
  std::size_t matches = 0;
  std::size_t terms = 0;
  for (std::size_t i = 0; i < last.size(); ++i) {
    if (last[i] == 0) continue;
    ++filled;
    // Fractions are often printed with fewer digits than were summed.
    const double slack = sums[i].whole ? 0 : 1e-3 * std::abs(last[i]);
    if (sums[i].terms < 2 || std::abs(sums[i].value - last[i]) > slack) continue;
    ++matches;
    terms += sums[i].terms;
  }
  return 2 * matches >= filled && terms >= kTooManyForChance;
}

}  // namespace

std::string doubt_totals(const TextLayout& layout, const RowText& row_text, std::size_t rows,
                         std::int64_t last_line) {
  if (rows < 3) return {};
  const std::string_view text = row_text(rows - 1);
  const std::vector<std::string_view> others = some_rows(row_text, rows - 1);
  const auto is_called = [&](std::string_view row) { return is_called_total(layout, row); };
  if (!is_called(text) || std::ranges::any_of(others, is_called)) {
    const std::vector<double> last = summands_in(layout, text);
    // Where summing takes time, being the highest by chance is not enough to start it.
    if (!towers_over(layout, last, others, rows > 1000 ? 4 : 1) ||
        !holds_sums(layout, last, row_text, rows - 1)) {
      return {};
    }
  }
  return doubt_line(
      "{}, line {}: {} looks like a row of totals, but was read as a sample. Remove it if it is "
      "none.",
      layout.file, last_line, in_quotes(text));
}

}  // namespace stoker
