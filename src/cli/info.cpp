#include <cmath>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/summary.hpp"

namespace stoker::cli {
namespace {

constexpr std::size_t kMostNameBytes = 120;

// The items as text, with commas between. Those past the first `most` are only counted.
template <class Items, class Spell>
std::string joined(const Items& items, const Spell& spell, std::size_t most = SIZE_MAX) {
  std::string text;
  std::size_t count = 0;
  for (const auto& item : items) {
    if (count == most) return text + " and " + std::to_string(items.size() - most) + " more";
    text += (count++ > 0 ? ", " : "") + spell(item);
  }
  return text;
}

std::string whole(double number) {
  std::array<char, 32> text;
  return {text.data(),
          std::to_chars(text.begin(), text.end(), number, std::chars_format::fixed).ptr};
}

struct Findings {
  Dataset data;
  Summary summary;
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
    for (const Field& field : data.schema()) bytes += size_of(field) * summary.samples;
    return bytes;
  }

  // As a JSON string, or empty if the class has no name.
  [[nodiscard]] std::string name_of_class(double label) const {
    if (label < 0 || label >= static_cast<double>(class_names.size())) return "";
    return json_string(class_names[static_cast<std::size_t>(label)], kMostNameBytes);
  }
};

std::string as_text(const Findings& found) {
  constexpr std::size_t kFew = 8;
  std::string text;
  for (const std::string& line : found.description()) text += line + '\n';
  if (!found.summary.errors.empty()) return text;
  text += "samples: " + std::to_string(found.summary.samples) + '\n';
  for (const FieldSummary& summary : found.summary.fields) {
    const Field& field = summary.field;
    text += field.name + ": " + std::string(name_of(field.dtype)) + " {" +
            joined(field.shape, [](std::int64_t extent) { return std::to_string(extent); }) +
            "}, from " + rounded(summary.lowest) + " to " + rounded(summary.highest);
    if (summary.not_finite > 0) text += ", " + std::to_string(summary.not_finite) + " not finite";
    text += "\n  mean: " +
            joined(
                summary.channels, [](const Moments& m) { return rounded(m.mean()); }, kFew) +
            "\n  deviation: " +
            joined(
                summary.channels, [](const Moments& m) { return rounded(m.deviation()); }, kFew) +
            '\n';
  }
  const auto spell_class = [&](const auto& entry) {
    const std::string name = found.name_of_class(entry.first);
    return whole(entry.first) + (name.empty() ? "" : ' ' + name) + ": " +
           std::to_string(entry.second);
  };
  if (const auto& counts = found.summary.class_counts; !counts.empty()) {
    text += std::to_string(counts.size()) + " classes: " + joined(counts, spell_class, 20) + '\n';
  }
  return text + "memory to be resident: " + mebibytes(found.resident_bytes()) + '\n';
}

std::string json_number(double number) {
  if (!std::isfinite(number)) return "null";
  std::string text;
  append_number(text, number);
  return text;
}

std::string as_json(const FieldSummary& summary) {
  const Field& field = summary.field;
  return "\n    {\"name\": " + json_string(field.name) +
         ", \"dtype\": " + json_string(name_of(field.dtype)) + ", \"shape\": [" +
         joined(field.shape, [](std::int64_t extent) { return std::to_string(extent); }) +
         "], \"min\": " + json_number(summary.lowest) +
         ", \"max\": " + json_number(summary.highest) +
         ", \"not_finite\": " + std::to_string(summary.not_finite) + ",\n     \"mean\": [" +
         joined(summary.channels, [](const Moments& m) { return json_number(m.mean()); }) +
         "],\n     \"deviation\": [" +
         joined(summary.channels, [](const Moments& m) { return json_number(m.deviation()); }) +
         "]}";
}

std::string as_json(const Findings& found) {
  std::vector<std::string> guesses;
  for (const std::string& line : found.description()) {
    if (line.starts_with("  guessed ")) guesses.push_back(line.substr(2));
  }
  const auto on_own_line = [](const std::string& text) { return "\n    " + json_string(text); };
  const auto spell_class = [&](const auto& entry) {
    const std::string name = found.name_of_class(entry.first);
    return "\n    {\"label\": " + whole(entry.first) + (name.empty() ? "" : ", \"name\": " + name) +
           ", \"count\": " + std::to_string(entry.second) + '}';
  };
  std::string text = "{\n  \"format\": " + json_string(format_of(found.data)) +
                     ",\n  \"guesses\": [" + joined(guesses, on_own_line) + "],\n  \"errors\": [" +
                     joined(found.summary.errors, on_own_line) + ']';
  if (found.summary.errors.empty()) {
    text += ",\n  \"samples\": " + std::to_string(found.summary.samples) + ",\n  \"fields\": [" +
            joined(found.summary.fields, [](const FieldSummary& field) { return as_json(field); }) +
            "],\n  \"classes\": [" + joined(found.summary.class_counts, spell_class) +
            "],\n  \"resident_bytes\": " + std::to_string(found.resident_bytes());
  }
  return text + "\n}\n";
}

Dataset open_or_report(const SourceFlags& source, bool json) try {
  return open_source(source);
} catch (const DataError& error) {
  if (json) print("{\n  \"errors\": [" + json_string(error.what_with(flag_for)) + "]\n}\n");
  throw;
}

}  // namespace

void info(const SourceFlags& source, std::optional<Layout> stored_layout, bool json) {
  const Dataset data = open_or_report(source, json);
  const Findings found{data, summarise(data, stored_layout)};
  print(json ? as_json(found) : as_text(found));
  if (found.summary.errors.empty()) return;
  std::string message = "the first bad rows are these.";
  for (const std::string& error : found.summary.errors) message += "\n  " + error;
  throw DataError(message);
}

}  // namespace stoker::cli
