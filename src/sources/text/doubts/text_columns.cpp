#include <algorithm>

#include "sources/columns/column_choice.hpp"
#include "sources/text/doubts/doubts.hpp"
#include "sources/text/numbers.hpp"

namespace stoker {
namespace {

struct WordCount {
  std::size_t rows = 0;
  std::string_view latest;
};

// Returns whether there were any. A row of another width, a stray quote and a number with the other
// decimal mark have remedies of their own, which the error of their row gives.
bool count_words(const TextLayout& layout, std::string_view row, std::vector<WordCount>& words) {
  if (width_of(layout, row) != layout.width) return false;
  const char decimal = layout.syntax.decimal;
  bool found = false;
  CellCutter cutter(row, layout.syntax);
  for (std::size_t column = 0; column < layout.width; ++column) {
    const Cell cell = cutter.next();
    if (layout.uses[column] == ColumnUse::data && !cell.malformed &&
        kind_of(cell.text, decimal) == CellKind::text &&
        !parse_double(cell.text, decimal == '.' ? ',' : '.')) {
      words[column] = {words[column].rows + 1, cell.text};
      found = true;
    }
  }
  return found;
}

}  // namespace

std::string doubt_text_columns(const TextLayout& layout, const RowText& row_text,
                               std::size_t rows) {
  // Evenly spread. For an ordinary file, the first look is the last.
  const std::size_t looks = std::min<std::size_t>(rows, 1024);
  std::vector<WordCount> words(layout.width);
  for (std::size_t look = 1; look <= looks; ++look) {
    if (!count_words(layout, row_text(look * rows / looks - 1), words)) return {};
  }
  std::vector<std::string> columns;
  std::string_view example;
  for (const std::size_t column : layout.data_columns) {
    // A lone word is a mistake, or part of a line of units.
    if (words[column].rows < std::min<std::size_t>(looks, 2)) continue;
    if (columns.empty()) example = words[column].latest;
    columns.push_back(column_name(layout, column));
  }
  if (columns.size() < 2) return {};
  return doubt_line(
      "{}", text_in_data(layout.file, columns, formatted(", such as {}", in_quotes(example))));
}

}  // namespace stoker
