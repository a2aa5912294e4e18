#include "sources/columns/column_doubts.hpp"

#include <cmath>
#include <unordered_map>

#include "core/fields.hpp"
#include "core/text.hpp"

namespace stoker {
namespace {

// Without what people vary by accident: case, gaps between words, and a full stop.
std::string spelling_key(const std::string& name) {
  std::string text = lower_case(with_plain_spaces(name));
  text.erase(text.find_last_not_of(". ") + 1);
  std::string key;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // A hyphen at an end or before a digit may be a sign.
    const bool joins = i > 0 && i + 1 < text.size() && (text[i + 1] < '0' || text[i + 1] > '9');
    if (text[i] != ' ' && !(joins && (text[i] == '_' || text[i] == '-'))) key += text[i];
  }
  return key;
}

}  // namespace

std::string doubt_spellings(const std::string& place, const std::vector<std::string>& names,
                            Option option) {
  std::unordered_map<std::string, const std::string*> seen;
  for (const std::string& name : names) {
    std::string key = spelling_key(name);
    if (key.size() <= 2) continue;  // letters and genotypes differ by case on purpose
    const auto [other, is_new] = seen.emplace(std::move(key), &name);
    if (is_new) continue;
    return doubt_line(
        "{}: the {} {} and {} differ only in case, spacing or punctuation. If they are one, "
        "spell them alike; if not, list the names in {}.",
        place, option.name == "classes" ? "classes" : "categories", in_quotes(*other->second),
        in_quotes(name), option);
  }
  return {};
}

std::string doubt_foreign_vocabulary(std::string_view place, std::string_view example) {
  return doubt_line(
      "{} holds {} and no name of its vocabulary, so it reads as 0. Check that {} lists the "
      "columns in the order of {}.",
      place, in_quotes(example), Option("categorical"), Option("vocabularies"));
}

bool doubts_missing_labels(std::optional<double> missing, bool has_data) {
  return has_data && missing && !std::isnan(*missing);
}

std::string doubt_missing_label(std::string_view place, double missing, DType dtype,
                                std::size_t classes) {
  if (classes > 0 && missing < static_cast<double>(classes)) return {};
  const std::string more = classes > 0         ? ", which makes them bad rows"
                           : is_integer(dtype) ? formatted(" and {} to f64", Option("label_dtype"))
                                               : "";
  return doubt_line(
      "{}: the label is missing, and reads as {}, since {} stands in for labels too. If that is "
      "not meant, fill in or remove such rows, or set it to nan{}.",
      place, missing, Option("missing"), more);
}

std::string with_plain_spaces(std::string name) {
  for (const std::string_view space : {"\u00a0", "\u202f"}) {
    for (auto at = name.find(space); at != std::string::npos; at = name.find(space, at)) {
      name.replace(at, space.size(), " ");
    }
  }
  return name;
}

}  // namespace stoker
