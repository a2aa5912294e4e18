#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/summary.hpp"

namespace stoker::cli {
namespace {

// The items as text, with commas between. Those past the first `most` are only counted.
template <class Items, class Spell>
std::string joined(const Items& items, std::size_t most, const Spell& spell) {
  std::string text;
  for (std::size_t count = 0; const auto& item : items) {
    if (count == most) return fmt::format("{} and {} more", text, items.size() - most);
    text += (count++ > 0 ? ", " : "") + spell(item);
  }
  return text;
}

struct Findings {
  Dataset data;
  Summary summary;
  std::optional<std::int64_t> left_out;
  std::vector<std::string> class_names = data.class_names();

  // The lines of the description that do not repeat what the summary says.
  [[nodiscard]] std::vector<std::string> description() const {
    std::vector<std::string> lines;
    std::istringstream text(data.describe_with(flag_for));
    for (std::string line; std::getline(text, line) && !line.starts_with("  samples:");) {
      lines.push_back(line);
    }
    return lines;
  }

  [[nodiscard]] std::size_t resident_bytes() const {
    std::size_t bytes = 0;
    for (const FieldSummary& field : summary.fields) bytes += field.bytes;
    return bytes;
  }

  [[nodiscard]] const std::string* name_of_class(double label) const {
    if (label < 0 || label >= static_cast<double>(class_names.size())) return nullptr;
    return &class_names[static_cast<std::size_t>(label)];
  }
};

std::vector<std::string> extents_of(const FieldSummary& summary) {
  const bool is_fixed = summary.least_shape.empty();
  const Shape& least = is_fixed ? summary.field.shape : summary.least_shape;
  const Shape& most = is_fixed ? least : summary.most_shape;
  std::vector<std::string> extents;
  for (std::size_t axis = 0; axis < least.size(); ++axis) {
    extents.push_back(std::to_string(least[axis]));
    if (most[axis] != least[axis]) extents.back() += fmt::format(" to {}", most[axis]);
  }
  return extents;
}

std::string as_text(const Findings& found) {
  std::string text = fmt::format("{}\n", fmt::join(found.description(), "\n"));
  if (!found.summary.errors.empty()) return text;
  text += fmt::format("samples: {}\n", found.summary.samples);
  for (const FieldSummary& summary : found.summary.fields) {
    const Field& field = summary.field;
    const auto by_channel = [&](double (Moments::*figure)() const) {
      return joined(summary.channels, 8,
                    [&](const Moments& m) { return fmt::format("{:g}", (m.*figure)()); });
    };
    text += fmt::format("{}: {} {{{}}}, from {:g} to {:g}", field.name, name_of(field.dtype),
                        fmt::join(extents_of(summary), ", "), summary.lowest, summary.highest);
    if (summary.not_finite > 0) text += fmt::format(", {} not finite", summary.not_finite);
    text += fmt::format("\n  mean: {}\n  deviation: {}\n", by_channel(&Moments::mean),
                        by_channel(&Moments::deviation));
  }
  const auto spell_class = [&](const auto& entry) {
    const std::string* name = found.name_of_class(entry.first);
    return fmt::format("{:.0f}{}: {}", entry.first, name ? ' ' + quoted_name(*name) : "",
                       entry.second);
  };
  if (const auto& counts = found.summary.class_counts; !counts.empty()) {
    text += fmt::format("{} classes: {}\n", counts.size(), joined(counts, 20, spell_class));
  }
  return text + "memory to be resident: " + mebibytes(found.resident_bytes()) + '\n';
}

// By way of text, so that 255 stays an integer and does not become 255.0.
Json json_number(double number) {
  std::string text;
  append_number(text, number);
  return std::isfinite(number) ? Json::parse(text) : Json();
}

Json as_json(const FieldSummary& summary) {
  Json json = {{"name", shortened(summary.field.name)}, {"dtype", name_of(summary.field.dtype)},
               {"shape", summary.field.shape},          {"min", json_number(summary.lowest)},
               {"max", json_number(summary.highest)},   {"not_finite", summary.not_finite}};
  if (!summary.least_shape.empty()) {
    json["min_shape"] = summary.least_shape;
    json["max_shape"] = summary.most_shape;
  }
  json["mean"] = Json::array();
  json["deviation"] = Json::array();
  for (const Moments& channel : summary.channels) {
    json["mean"].push_back(json_number(channel.mean()));
    json["deviation"].push_back(json_number(channel.deviation()));
  }
  return json;
}

Json as_json(const Findings& found) {
  Json json = {
      {"format", format_of(found.data)}, {"guesses", Json::array()}, {"errors", Json::array()}};
  for (const std::string& line : found.description()) {
    if (line.starts_with("  guessed ")) json["guesses"].push_back(shortened(line.substr(2)));
  }
  json["doubts"] = Json::array();
  for (const std::string& doubt : found.data.doubts_with(flag_for)) {
    json["doubts"].push_back(shortened(doubt));
  }
  for (const std::string& error : found.summary.errors) json["errors"].push_back(shortened(error));
  if (!found.summary.errors.empty()) return json;
  json["samples"] = found.summary.samples;
  if (found.left_out) json["left_out"] = *found.left_out;
  for (const FieldSummary& field : found.summary.fields) json["fields"].push_back(as_json(field));
  json["classes"] = Json::array();
  for (const auto& [label, count] : found.summary.class_counts) {
    Json& entry = json["classes"].emplace_back();
    entry["label"] = Json::parse(fmt::format("{:.0f}", label));
    if (const auto* name = found.name_of_class(label)) {
      entry["name"] = shortened(*name, kMostNameBytes);
    }
    entry["count"] = count;
  }
  json["resident_bytes"] = found.resident_bytes();
  return json;
}

Input open_or_report(const SourceFlags& source, bool json) try {
  return Input(source);
} catch (const DataError& error) {
  if (json) print(dump({{"errors", Json::array({shortened(error.what_with(flag_for))})}}) + '\n');
  throw;
}

}  // namespace

void info(const SourceFlags& source, std::optional<Layout> stored_layout, bool json) {
  const Input input = open_or_report(source, json);
  const Findings found{input.data(), summarise(input.data(), stored_layout), input.rows_left_out()};
  print(json ? dump(as_json(found)) + '\n' : as_text(found));
  input.print_left_out();
  if (found.summary.errors.empty()) return;
  throw DataError(
      fmt::format("the first bad rows are these; --skip-bad-rows leaves them out.\n  {}",
                  fmt::join(found.summary.errors, "\n  ")));
}

}  // namespace stoker::cli
