#include "sources/tables/column_types.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <utility>

#include "core/elements.hpp"
#include "core/fields.hpp"
#include "core/messages.hpp"
#include "sources/columns/column_choice.hpp"
#include "sources/tables/metadata.hpp"

namespace stoker::tables {
namespace {

std::string_view text_at(const char* text) { return text != nullptr ? text : ""; }

// Takes a number and the comma after it from the start of `text`.
std::optional<std::int32_t> take_parameter(std::string_view& text) {
  std::int32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  if (text.starts_with(',')) text.remove_prefix(1);
  return value;
}

ColumnType unreadable_type(std::string_view format) {
  const auto is = [&](std::string_view start) { return format.starts_with(start); };
  return {Kind::other, is("ts")   ? "time stamps"
                       : is("td") ? "dates"
                       : is("t")  ? "times"
                       : is("+s") ? "structs"
                       : is("+m") ? "maps"
                                  : "values of the Arrow format " + in_quotes(format)};
}

// The format is "d:PRECISION,SCALE" and perhaps ",BITS".
ColumnType decimal_type(std::string_view format) {
  std::string_view rest = format.substr(2);
  const auto precision = take_parameter(rest);
  const auto scale = take_parameter(rest);
  const int bits = take_parameter(rest).value_or(128);
  if (!precision || !scale || *scale < -38 || *scale > 38 ||
      (bits != 32 && bits != 64 && bits != 128)) {
    return unreadable_type(format);
  }
  return {Kind::decimal, "decimals", *scale == 0 ? DType::i64 : DType::f64, bits / 8, *scale};
}

ColumnType scalar_type(std::string_view format) {
  constexpr std::string_view kLetters = "CcSsIiLlefg";
  constexpr std::array kDTypes = {DType::u8,  DType::i8,  DType::u16, DType::i16,
                                  DType::u32, DType::i32, DType::u64, DType::i64,
                                  DType::f16, DType::f32, DType::f64};
  if (format.size() == 1 && kLetters.find(format) != std::string_view::npos) {
    return {Kind::number, "numbers", kDTypes[kLetters.find(format)]};
  }
  if (format == "n") return {Kind::null, "only nulls"};
  if (format == "b") return {Kind::boolean, "booleans", DType::u8};
  if (format == "u" || format == "z") return {Kind::text, "text", DType::i32};
  if (format == "U" || format == "Z") return {Kind::text, "text", DType::i64};
  if (format == "vu" || format == "vz") {
    return {.kind = Kind::text, .what = "text", .has_views = true};
  }
  return format.starts_with("d:") ? decimal_type(format) : unreadable_type(format);
}

std::span<ArrowSchema* const> children_of(const ArrowSchema& schema) {
  if (schema.n_children <= 0 || schema.children == nullptr) return {};
  const std::span children(schema.children, schema.n_children);
  return std::ranges::count(children, nullptr) == 0 ? children : children.first(0);
}

ColumnType type_of(const ArrowSchema& schema, int depth);

ColumnType dictionary_type(const ArrowSchema& schema, int depth) {
  const ColumnType indices = scalar_type(text_at(schema.format));
  const ColumnType values = type_of(*schema.dictionary, depth + 1);
  if (indices.kind != Kind::number || !is_integer(indices.dtype) || values.kind > Kind::text) {
    return {Kind::other, "a dictionary of " + values.what};
  }
  return {
      .kind = Kind::dictionary, .what = values.what, .dtype = indices.dtype, .children = {values}};
}

ColumnType list_type(std::string_view format, const ArrowSchema& element, int depth) {
  ColumnType type{.kind = Kind::list, .dtype = format == "+L" ? DType::i64 : DType::i32};
  if (format.starts_with("+w:")) {
    std::string_view rest = format.substr(3);
    type.kind = Kind::fixed_list;
    type.width = take_parameter(rest).value_or(0);
    if (type.width <= 0) return unreadable_type(format);
  }
  const ColumnType& child = type.children.emplace_back(type_of(element, depth + 1));
  type.what = "lists of " + child.what;
  return child.is_numeric() || child.is_list() ? type : ColumnType{Kind::other, type.what};
}

// Two structs are known by the names and types of their members.
ColumnType struct_type(std::span<ArrowSchema* const> members) {
  const auto are_named = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::equal(members, names, {},
                              [](const ArrowSchema* member) { return text_at(member->name); });
  };
  const bool is_picture = are_named({"bytes", "path"});
  if (!is_picture && !are_named({"type", "size", "indices", "values"})) {
    return unreadable_type("+s");
  }
  std::vector<ColumnType> types;
  for (const ArrowSchema* member : members) types.push_back(type_of(*member, 1));
  const auto is_text = [](const ColumnType& type) {
    return type.is_text() || type.kind == Kind::null;
  };
  const auto is_vector = [](const ColumnType& type) {
    return type.kind == Kind::list && type.children[0].is_numeric();
  };
  if (is_picture && std::ranges::all_of(types, is_text)) {
    return {.kind = Kind::picture, .what = "pictures", .children = types};
  }
  if (!is_picture && types[0].is_numeric() && types[1].is_numeric() && is_vector(types[2]) &&
      is_vector(types[3])) {
    return {.kind = Kind::spark_vector, .what = "Spark vectors", .children = types};
  }
  return unreadable_type("+s");
}

ColumnType type_of(const ArrowSchema& schema, int depth) {
  if (depth > kMaxNesting) {
    return {Kind::other, formatted("values nested past the limit of {} levels", kMaxNesting)};
  }
  if (schema.dictionary != nullptr) return dictionary_type(schema, depth);
  const std::string_view format = text_at(schema.format);
  const auto children = children_of(schema);
  if (children.size() == 1 && (format == "+l" || format == "+L" || format.starts_with("+w:"))) {
    return list_type(format, *children[0], depth);
  }
  return format == "+s" && depth == 0 ? struct_type(children) : scalar_type(format);
}

// A count of entries, then each key and value after its length.
void apply_all_metadata(const char* next, std::vector<TableColumn>& columns,
                        std::string_view file) {
  std::size_t bytes = 0;
  const auto take_count = [&] {
    const auto count = load<std::uint32_t>(std::exchange(next, next + 4));
    bytes += 4 + std::size_t{count};
    if (bytes <= kMaxMetadataBytes) return count;
    throw data_error("{} has more than the limit of {} of metadata. Write it again without.", file,
                     readable_bytes(kMaxMetadataBytes));
  };
  const auto take_text = [&] {
    const std::size_t size = take_count();
    return std::string_view(std::exchange(next, next + size), size);
  };
  for (std::uint32_t entries = take_count(); entries > 0; --entries) {
    const std::string_view key = take_text();
    apply_metadata(key, take_text(), columns, file);
  }
}

}  // namespace

std::vector<TableColumn> columns_of(const ArrowSchema& schema, std::string_view file) {
  if (std::cmp_greater(schema.n_children, kMaxColumns)) {
    throw data_error("{} has more than the limit of {} columns. Put the values in a list column.",
                     file, kMaxColumns);
  }
  const auto children = children_of(schema);
  if (text_at(schema.format) != "+s" || children.empty()) {
    throw data_error("{} has no columns. Give a table, whose batches are structs of them.", file);
  }
  std::vector<TableColumn> columns;
  for (const ArrowSchema* child : children) {
    // The name outlives pandas' metadata, which other tools drop.
    const std::string_view name = text_at(child->name);
    columns.push_back({std::string(name), type_of(*child, 0), name.starts_with("__index_level_")});
  }
  if (schema.metadata != nullptr) apply_all_metadata(schema.metadata, columns, file);
  return columns;
}

bool are_alike(const ColumnType& left, const ColumnType& right) {
  if (left.kind == Kind::null || right.kind == Kind::null) return true;
  if (left.is_list() && right.is_list()) return are_alike(left.children[0], right.children[0]);
  if (left.is_numeric() || right.is_numeric()) return left.is_numeric() == right.is_numeric();
  return left.plain().kind == right.plain().kind;
}

}  // namespace stoker::tables
