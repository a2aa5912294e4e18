#include "sources/text/text_layout.hpp"

#include "core/messages.hpp"
#include "sources/text/numbers.hpp"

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

void require_plain_comment(const TextLayout& layout, const Record& comment, std::int64_t line) {
  if (!layout.samples_may_start_with_hash) return;
  CellCutter cutter(comment.text, layout.syntax);
  bool has_number = false;
  for (const TextLayout::Stretch& stretch : layout.stretches) {
    for (std::size_t i = 0; i < stretch.count; ++i) {
      if (cutter.done()) return;
      const CellKind kind = kind_of(cutter.next().text, layout.syntax.decimal);
      if (stretch.use == ColumnUse::data && kind == CellKind::text) return;
      has_number = has_number || is_number(kind);
    }
  }
  if (!has_number ||
      cutter.rest().find_first_not_of(layout.syntax.delimiter) != std::string_view::npos) {
    return;
  }
  throw data_error("{}, line {}: {} could be a comment or a sample. Say which with {}.",
                   layout.file, line, in_quotes(comment.text), Option("comments"));
}

}  // namespace stoker
