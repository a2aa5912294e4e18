#include "sources/tables/metadata.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "core/messages.hpp"

namespace stoker::tables {
namespace {

using Json = nlohmann::json;

// Counts levels and keeps nothing, so that deep nesting is refused before it takes any memory.
struct DepthCheck : nlohmann::json_sax<Json> {
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool key(string_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return ++depth <= kMaxMetadataDepth; }
  bool start_array(std::size_t /*size*/) override { return ++depth <= kMaxMetadataDepth; }
  bool end_object() override { return --depth >= 0; }
  bool end_array() override { return --depth >= 0; }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

  int depth = 0;
};

// Python writes NaN and Infinity, which JSON lacks. None of what is looked up here is a number.
std::string without_python_numbers(std::string_view text) {
  std::string json(text);
  bool quoted = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    if (json[at] == '"') quoted = !quoted;
    if (json[at] == '\\') ++at;
    for (const std::string_view word : {"NaN", "Infinity"}) {
      if (quoted || !std::string_view(json).substr(std::min(at, json.size())).starts_with(word)) {
        continue;
      }
      json.replace(at, word.size(), word.size(), '1');
    }
  }
  return json;
}

Json parsed(std::string_view text, std::string_view place) {
  if (text.size() <= kMaxMetadataBytes) {
    const std::string json = without_python_numbers(text);
    if (DepthCheck check; Json::sax_parse(json, &check)) return Json::parse(json);
  }
  throw data_error(
      "{} is no JSON, or is past the limits of {} and {} levels. Write the table again.", place,
      readable_bytes(kMaxMetadataBytes), kMaxMetadataDepth);
}

// Null if there is none.
const Json& member(const Json& object, const std::string& name) {
  static const Json none;
  const auto found = object.find(name);
  return found != object.end() ? *found : none;
}

std::vector<std::string> strings_in(const Json& array) {
  std::vector<std::string> strings;
  for (const Json& item : array) {
    if (item.is_string()) strings.push_back(item.get<std::string>());
  }
  return strings;
}

// An index that is a range is an object, and has no column.
void apply_pandas(const Json& json, std::vector<TableColumn>& columns) {
  const std::vector<std::string> names = strings_in(member(json, "index_columns"));
  const std::set<std::string> indices(names.begin(), names.end());
  for (TableColumn& column : columns) {
    column.is_index = column.is_index || indices.contains(column.name);
  }
}

void apply_hugging_face(const Json& json, std::vector<TableColumn>& columns) {
  const Json& features = member(member(json, "info"), "features");
  for (TableColumn& column : columns) {
    const Json& feature = member(features, column.name);
    const Json& type = member(feature, "_type");
    if (type == "ClassLabel" && column.type.kind == Kind::number) {
      column.class_names = strings_in(member(feature, "names"));
    }
    // Audio and video are stored as pictures are.
    if (column.type.kind == Kind::picture && type.is_string() && type != "Image") {
      column.type = {Kind::other, "files of the kind " + in_quotes(type.get<std::string>())};
    }
  }
}

}  // namespace

void apply_metadata(std::string_view key, std::string_view value, std::vector<TableColumn>& columns,
                    std::string_view file) {
  if (key != "pandas" && key != "huggingface") return;
  const Json json = parsed(value, formatted("{}: the metadata {}", file, in_quotes(key)));
  (key == "pandas" ? apply_pandas : apply_hugging_face)(json, columns);
}

std::vector<std::string> parts_in_state(std::string_view text, std::string_view file) {
  const Json json = parsed(text, file);
  std::vector<std::string> names;
  for (const Json& part : member(json, "_data_files")) {
    const Json& name = member(part, "filename");
    if (!name.is_string()) {
      throw data_error("{} lists a part with no name. Save the data set again.", file);
    }
    names.push_back(name.get<std::string>());
  }
  return names;
}

}  // namespace stoker::tables
