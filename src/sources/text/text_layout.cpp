#include "sources/text/text_layout.hpp"

#include "core/messages.hpp"

namespace stoker {

std::string column_name(const TextLayout& layout, std::size_t column) {
  const bool named = column < layout.names.size() && !layout.names[column].empty();
  return formatted("column {}{}", column,
                   named ? formatted(" ({})", in_quotes(layout.names[column])) : "");
}

std::vector<std::string> names_of(const TextLayout& layout, ColumnUse use) {
  if (layout.names.empty()) return {};
  std::vector<std::string> names(use == ColumnUse::data ? layout.data_columns
                                                        : layout.label_columns.size());
  for (const TextLayout::Stretch& stretch : layout.stretches) {
    if (stretch.use != use) continue;
    std::copy_n(&layout.names[stretch.first_column], stretch.count, &names[stretch.first_element]);
  }
  return names;
}

}  // namespace stoker
