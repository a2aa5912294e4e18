#include <algorithm>
#include <unordered_map>

#include "core/messages.hpp"
#include "sources/text/doubts/doubts.hpp"
#include "sources/text/numbers.hpp"

namespace stoker {
namespace {

std::string with_plain_spaces(std::string name) {
  for (const std::string_view space : {"\u00a0", "\u202f"}) {
    for (auto at = name.find(space); at != std::string::npos; at = name.find(space, at)) {
      name.replace(at, space.size(), " ");
    }
  }
  return name;
}

std::string_view without_signs(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view sign : {"$", "€", "£", "¥", "₹", "%", " ", "(", ")"}) {
      if (text.starts_with(sign)) text.remove_prefix(sign.size());
      if (text.ends_with(sign)) text.remove_suffix(sign.size());
    }
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  }
  return text;
}

// Such as 1,731.50, $12 or 7.5%, but not 18-25, 65+ or 1.2.3, which do name classes.
bool is_amount(const std::string& name) {
  constexpr std::string_view kDigits = "0123456789";
  const std::string plain = with_plain_spaces(name);
  std::string_view rest = without_signs(plain);
  for (bool first = true;; first = false) {
    const std::size_t digits = std::min(rest.find_first_not_of(kDigits), rest.size());
    if (digits == 0) return false;
    if (digits == rest.size()) return true;
    if ((!first && digits != 3) || rest.find_first_of(",.' ") != digits) return false;
    rest.remove_prefix(digits + 1);
  }
}

// Without what people vary by accident: case, gaps between words, and a full stop.
std::string spelling_key(const std::string& name) {
  std::string text = lower_case(with_plain_spaces(name));
  text.erase(text.find_last_not_of(". ") + 1);
  std::string key;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // A hyphen at an end or before a digit may be a sign.
    const bool joins = i > 0 && i + 1 < text.size() && !is_digit(text[i + 1]);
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

std::string doubt_class_names(const TextLayout& layout, const std::vector<std::string>& names) {
  const std::string place =
      formatted("{}, {}", layout.file, column_name(layout, layout.label_columns[0]));
  if (2 * std::ranges::count_if(names, is_amount) <= std::ssize(names)) {
    return doubt_spellings(place, names, Option("classes"));
  }
  return doubt_line(
      "{}: labels such as {} look like numbers, but were read as the names of {} classes. If they "
      "are numbers, save them without thousands separators, currency or percent signs; if names, "
      "list them in {}.",
      place, in_quotes(*std::ranges::find_if(names, is_amount)), names.size(), Option("classes"));
}

}  // namespace stoker
