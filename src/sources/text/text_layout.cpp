#include "sources/text/text_layout.hpp"

#include <algorithm>

#include "sources/tables/column_choice.hpp"

namespace stoker {

std::string column_name(const TextLayout& layout, std::size_t column) {
  return column_name(column, column < layout.names.size() ? layout.names[column] : "");
}

std::vector<std::string> names_of(const TextLayout& layout, ColumnUse use) {
  if (layout.names.empty()) return {};
  std::vector<std::string> names(use == ColumnUse::data       ? layout.data_columns
                                 : use == ColumnUse::category ? layout.category_columns.size()
                                                              : layout.label_columns.size());
  for (const TextLayout::Stretch& stretch : layout.stretches) {
    if (stretch.use != use) continue;
    std::copy_n(&layout.names[stretch.first_column], stretch.count, &names[stretch.first_element]);
  }
  return names;
}

}  // namespace stoker
