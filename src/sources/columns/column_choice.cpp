#include "sources/columns/column_choice.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace stoker {

std::string column_name(std::size_t column, std::string_view name) {
  return formatted("column {}{}", column, name.empty() ? "" : formatted(" ({})", in_quotes(name)));
}

bool is_label_name(std::string_view name) {
  if (name.size() > 6) return false;
  const std::string lowered = lower_case(name);
  return lowered == "label" || lowered == "class" || lowered == "target";
}

DataError text_in_data(std::string_view file, const std::vector<std::string>& columns,
                       std::string_view example) {
  constexpr std::size_t kMostNamed = 8;
  const bool one = columns.size() == 1;
  const std::string_view them = one ? "it" : "them";
  return data_error("{}: {} {} text{}. List {} in {}, leave {} out with {}, or make {} the {}.",
                    file, list_of(columns, kMostNamed), one ? "holds" : "hold", example, them,
                    Option("categorical"), them, Option("skip"), one ? "it" : "one",
                    Option("label"));
}

std::vector<std::size_t> ColumnClaims::claim(std::span<const Column> columns, Option option) {
  std::vector<std::size_t> indices;
  for (const Column& column : columns) {
    const std::size_t index = indices.emplace_back(index_of(column, option));
    const std::string_view owner = std::exchange(owners_[index], option.name);
    if (owner.empty() || (owner == "skip" && option.name == "skip")) continue;
    throw option_error("{}: {} is named twice in {}{}. Name it once.", file_,
                       column_name(index, names_.empty() ? "" : names_[index]), option,
                       owner == option.name ? "" : formatted(" and {}", Option(owner)));
  }
  return indices;
}

std::size_t ColumnClaims::index_of(const Column& column, Option option) const {
  const std::int64_t width = std::ssize(owners_);
  if (const auto* index = std::get_if<std::int64_t>(&column.id)) {
    if (*index >= -width && *index < width) return *index < 0 ? *index + width : *index;
    throw option_error("{} has {} columns, numbered from 0, so there is no column {} for {}.",
                       file_, width, *index, option);
  }
  const auto& name = std::get<std::string>(column.id);
  const auto matches = std::ranges::count(names_, name);
  if (matches == 1) return std::ranges::find(names_, name) - names_.begin();
  if (names_.empty()) {
    throw option_error(
        "{} has no column named {} for {}. No header was found; give an index, or set {}.", file_,
        in_quotes(name), option, Option("header"));
  }
  throw option_error(
      "{} has {} named {} for {}. Its columns are {}.{}", file_,
      matches == 0 ? "no column" : "several columns", in_quotes(name), option, quoted_list(names_),
      matches == 0 && option.name == "label" ? " If it has no labels, set that to none." : "");
}

}  // namespace stoker
