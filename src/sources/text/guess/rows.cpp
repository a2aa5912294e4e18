// What several guesses ask about the rows of a file sample.
#include <algorithm>
#include <set>
#include <span>

#include "sources/text/guess/guesses.hpp"

namespace stoker {

std::size_t Row::count(CellKind kind) const { return std::ranges::count(kinds, kind); }
std::size_t Row::numbers() const { return std::ranges::count_if(kinds, is_number); }

std::size_t Row::filled_width() const {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].text.empty()) --width;
  return width;
}

bool first_cells_differ(const Table& table, std::size_t first) {
  std::set<std::string_view> seen;
  return std::ranges::all_of(std::span(table.rows).subspan(first),
                             [&](const Row& row) { return seen.insert(row.cells[0].text).second; });
}

bool has_row_names(const Table& table, std::size_t first) {
  bool counted = true;
  bool named = true;
  for (std::size_t i = first; i < table.rows.size(); ++i) {
    const Cell& cell = table.rows[i].cells[0];
    counted = counted && (cell.text == std::to_string(i - first + 1) ||
                          cell.text == std::to_string(i - first));
    named = named && (cell.quoted || table.rows[i].kinds[0] == CellKind::text);
  }
  // A lone word above two columns is as likely a title.
  return counted || (named && first_cells_differ(table, first) &&
                     (table.width > 2 || table.rows[first].cells[0].quoted));
}

}  // namespace stoker
