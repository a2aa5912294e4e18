// What the start of a file says about lines that are no ordinary samples.
#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "core/messages.hpp"
#include "sources/columns/column_choice.hpp"
#include "sources/text/guess/guesses.hpp"
#include "sources/text/record_screen.hpp"

namespace stoker {
namespace {

// What some rows hold in one column.
struct ColumnValues {
  std::size_t cells = 0;
  std::size_t numbers = 0;
  std::size_t fractions = 0;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;

  [[nodiscard]] double distance_to(double value) const {
    return numbers == 0 ? 0 : std::max({lowest - value, value - highest, 0.0});
  }
};

using RowList = std::vector<const Row*>;

double value_in(const Table& table, const Row& row, std::size_t column) {
  return parse_double(row.cells[column].text, table.syntax.decimal).value_or(0);
}

// Up to `most` of the rows from `first` on that fit the table, and are not the header again.
RowList samples_from(const Table& table, std::size_t first, const TextLayout& layout,
                     std::size_t most) {
  RowList rows;
  for (const Row& row : std::span(table.rows).subspan(first)) {
    if (rows.size() == most) break;
    if (row.fits(table.width) && !repeats_header(layout, row.text)) rows.push_back(&row);
  }
  return rows;
}

ColumnValues values_in_column(const Table& table, const RowList& rows, std::size_t column) {
  ColumnValues found{.cells = rows.size()};
  for (const Row* row : rows) {
    if (!is_number(row->kinds[column])) continue;
    ++found.numbers;
    if (row->kinds[column] == CellKind::real) ++found.fractions;
    const double value = value_in(table, *row, column);
    found.lowest = std::min(found.lowest, value);
    found.highest = std::max(found.highest, value);
  }
  return found;
}

// A header of numbers, or one above names, can have the same text as a sample.
void judge_header_repeats(TextLayout& layout, const Table& table, const Row& header,
                          std::size_t first) {
  layout.header = header.text;
  const RowList rows = samples_from(table, first, layout, 256);
  const std::size_t shift = header.cells.size() + 1 == table.width ? 1 : 0;
  std::size_t unlike = 0;
  for (std::size_t i = 0; i < header.cells.size() && i + shift < table.width && unlike < 2; ++i) {
    const ColumnValues below = values_in_column(table, rows, i + shift);
    if (header.kinds[i] == CellKind::text) {
      unlike += 2 * below.numbers > below.cells ? 2 : 0;
    } else if (header.kinds[i] == CellKind::integer) {
      const bool only_fractions = below.cells > 0 && below.fractions == below.cells;
      if (only_fractions || below.distance_to(value_in(table, header, i)) > 0) ++unlike;
    }
  }
  layout.header_is_no_sample = unlike >= 2;
  // pandas heads a series with 0 and a pair with 0,1, which samples are too as a matter of course.
  const bool commonplace = header.count(CellKind::text) == 0 && table.width <= 3;
  if (commonplace && (unlike == 0 || table.width == 1)) layout.header.clear();
}

// As by a program that ends its lines twice.
bool is_double_spaced(const FileSample& file_sample, std::span<const Row> rows, const Row* header) {
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].line == rows[i - 1].next_line) return false;
  }
  if (rows.size() > 4) return true;
  if (header != nullptr) return header->next_line < rows[0].line;
  const std::string_view end =
      file_sample.text.substr(rows.back().offset - file_sample.offset + rows.back().text.size());
  return rows.size() > 1 && end.size() > 1 && end != "\r\n";
}

void judge_blank_lines(TextLayout& layout, const FileSample& file_sample, std::span<const Row> rows,
                       const Row* header, const CsvOptions& options) {
  if (layout.width != 1 || is_double_spaced(file_sample, rows, header)) return;
  layout.blank_lines = options.missing ? BlankLines::missing : BlankLines::doubted;
  if (header != nullptr && header->next_line < rows[0].line && rows[0].comment_above.empty()) {
    layout.doubts += doubt_line(
        "{}, line {}: a blank line below the header of a single column was skipped. If it is a "
        "missing value, write NA there; if not, remove it.",
        layout.file, header->next_line);
  }
}

// Runs of tabs count as one in aligned text, which hides a column that is always empty.
std::string doubt_empty_column(const TextLayout& layout, std::span<const Row> rows) {
  Syntax tabs = layout.syntax;
  tabs.delimiter = '\t';
  std::vector<bool> filled;
  for (const Row& row : rows) {
    std::size_t column = 0;
    for (CellCutter cutter(row.text, tabs); !cutter.done() && column < kMaxColumns; ++column) {
      if (column == filled.size()) filled.push_back(false);
      if (!cutter.next().text.empty()) filled[column] = true;
    }
    if (column < layout.width) return {};
  }
  while (!filled.empty() && !filled.back()) filled.pop_back();
  // If cells wander between columns, the tabs only align them.
  if (std::cmp_not_equal(std::count(filled.begin(), filled.end(), true), layout.width) ||
      filled.size() == layout.width) {
    return {};
  }
  return doubt_line(
      "{}: between tabs, column {} is empty in every row examined, and was left out. Set {} to tab "
      "to keep it, or to whitespace if the tabs only align.",
      layout.file, std::ranges::find(filled, false) - filled.begin(), Option("delimiter"));
}

struct Slope {
  bool steady = true;  // always rising, or always falling
  bool smooth = true;  // and by about as much as the step before
  bool even = true;
};

Slope slope_of(const Table& table, const Row& row, std::span<const std::size_t> columns) {
  const auto step_to = [&](std::size_t i) {
    return value_in(table, row, columns[i]) - value_in(table, row, columns[i - 1]);
  };
  const double first = step_to(1);
  Slope slope;
  for (std::size_t i = 1; i < columns.size() && slope.steady; ++i) {
    const double step = step_to(i);
    slope.steady = step * first > 0;
    const double before = i > 1 ? step_to(i - 1) : step;
    slope.smooth = slope.smooth && std::abs(step - before) <= 0.25 * std::abs(before);
    slope.even = slope.even && std::abs(step - first) <= 0.02 * std::abs(first);
  }
  return slope;
}

// Whether `columns` of `top` could be wavelengths, years or the like, above `rows`.
bool is_scale(const Table& table, const Row& top, const RowList& rows,
              std::span<const std::size_t> columns) {
  if (columns.size() < 3) return false;
  const Slope slope = slope_of(table, top, columns);
  if (!slope.steady) return false;
  const auto is_steady = [&](const Row* row) { return slope_of(table, *row, columns).steady; };
  const bool beyond_chance = slope.smooth && columns.size() >= (slope.even ? 5 : 8);
  if (beyond_chance && std::ranges::none_of(rows, is_steady)) return true;
  const std::size_t far = std::ranges::count_if(columns, [&](std::size_t column) {
    const ColumnValues below = values_in_column(table, rows, column);
    return below.distance_to(value_in(table, top, column)) > below.highest - below.lowest;
  });
  return 4 * far >= 3 * columns.size() && (slope.even || rows.size() >= 8);
}

std::string doubt_first_row(const TextLayout& layout, const Table& table, std::size_t first) {
  const Row& top = table.rows[first];
  const RowList rows = samples_from(table, first + 1, layout, 64);
  if (!top.fits(table.width) || rows.size() < 3 || top.numbers() < 3) return {};
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < table.width; ++i) {
    if (is_number(top.kinds[i])) columns.push_back(i);
  }
  // The label's column, at either end, need not be part of the scale.
  const std::span all(columns);
  if (!is_scale(table, top, rows, all) && !is_scale(table, top, rows, all.subspan(1)) &&
      !is_scale(table, top, rows, all.first(all.size() - 1))) {
    return {};
  }
  return doubt_line(
      "{}, line {}: {} was read as a sample, but is unlike the rows below and could be a header of "
      "numbers. Say which with {}.",
      layout.file, top.line, in_quotes(top.text), Option("header"));
}

}  // namespace

void judge_odd_lines(TextLayout& layout, const FileSample& file_sample, const Table& table,
                     const Heading& heading, const CsvOptions& options) {
  const std::size_t first = heading.first_data_row;
  const std::span rows = std::span(table.rows).subspan(first);
  const auto found = std::ranges::find(table.rows, heading.header_line, &Row::line);
  const Row* const header = found != table.rows.end() ? &*found : nullptr;
  if (header != nullptr) judge_header_repeats(layout, table, *header, first);
  judge_blank_lines(layout, file_sample, rows, header, options);
  if (heading.header_line > 0) return;
  if (!options.delimiter && layout.syntax.delimiter == ' ') {
    layout.doubts += doubt_empty_column(layout, rows);
  }
  if (!options.header) layout.doubts += doubt_first_row(layout, table, first);
}

}  // namespace stoker
