#include <algorithm>

#include "core/messages.hpp"
#include "sources/columns/column_doubts.hpp"
#include "sources/text/doubts/doubts.hpp"

namespace stoker {
namespace {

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

}  // namespace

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
