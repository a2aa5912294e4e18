#include "sources/text/text_layout.hpp"

#include "sources/columns/column_choice.hpp"

namespace stoker {

std::string column_name(const TextLayout& layout, std::size_t column) {
  return column_name(column, column < layout.names.size() ? layout.names[column] : "");
}

std::size_t width_of(const TextLayout& layout, std::string_view row) {
  std::size_t cells = 0;
  std::size_t width = 0;
  for (CellCutter cutter(row, layout.syntax); !cutter.done();) {
    ++cells;
    if (!cutter.next().text.empty() || cells <= layout.width) width = cells;
  }
  return width;
}

}  // namespace stoker
