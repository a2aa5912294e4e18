// Columns that are not in the files but in the names of their folders, as Hive and Spark write
// them.
#include <algorithm>
#include <charconv>
#include <set>

#include "sources/tables/table_files.hpp"

namespace stoker::tables {
namespace {

constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

// Undoes escapes such as %2F.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char code = 0;
    const bool is_escape =
        text[at] == '%' && at + 2 < text.size() &&
        std::from_chars(&text[at + 1], &text[at + 2] + 1, code, 16).ptr == &text[at + 2] + 1;
    plain += is_escape ? static_cast<char>(code) : text[at];
    if (is_escape) at += 2;
  }
  return plain;
}

// Leading zeros, as in a postcode, make it text.
bool is_whole_number(const std::string& text) {
  std::int64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return std::to_string(value) == text;
}

}  // namespace

void add_partition_columns(const PartList& list, std::vector<Part>& parts) {
  std::set<std::string> have_text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::vector<TableColumn>& columns = parts[i].columns;
    for (const auto& step : list.files[i].lexically_relative(list.folder).parent_path()) {
      const std::string_view text = step.native();
      const std::size_t sign = text.find('=');
      if (sign == 0 || sign == std::string_view::npos) continue;
      TableColumn column{.name = unescaped(text.substr(0, sign)),
                         .type = {Kind::number, "numbers", DType::i64},
                         .constant = unescaped(text.substr(sign + 1))};
      if (std::ranges::count(columns, column.name, &TableColumn::name) > 0) continue;
      if (column.constant == kNullPartition) {
        column.type = {Kind::null, "only nulls"};
      } else if (!is_whole_number(*column.constant)) {
        have_text.insert(column.name);
      }
      columns.push_back(std::move(column));
    }
  }
  for (Part& part : parts) {
    for (TableColumn& column : part.columns) {
      if (column.constant && column.type.kind != Kind::null && have_text.contains(column.name)) {
        column.type = {Kind::text, "text"};
      }
    }
  }
}

}  // namespace stoker::tables
