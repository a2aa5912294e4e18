#include "sources/pictures/listing.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/messages.hpp"
#include "core/text.hpp"

namespace stoker {

bool has_picture_ending(std::string_view name) {
  constexpr auto kEndings = std::to_array<std::string_view>(
      {"jpg", "jpeg", "png", "webp", "bmp", "ppm", "pgm", "pbm", "pnm", "jfif", "jpe", "tif",
       "tiff", "gif", "heic", "heif", "avif", "jxl", "jp2"});
  const std::size_t dot = name.rfind('.');
  return dot != std::string_view::npos &&
         std::ranges::count(kEndings, lower_case(name.substr(dot + 1))) > 0;
}

std::optional<std::int64_t> parse_label(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  text = text.substr(0, text.find_last_not_of(kSpace) + 1);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::int64_t label = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), label);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return label;
}

void require_no_root(const PictureOptions& options, std::string_view what) {
  if (options.root.empty()) return;
  throw option_error("{} is for the names in a list, and {} is none. Leave it out.", Option("root"),
                     what);
}

std::int64_t number_of_class(const std::vector<std::string>& classes, const std::string& name,
                             std::string_view place) {
  const auto found = std::ranges::find(classes, name);
  if (found != classes.end()) return found - classes.begin();
  throw data_error("{}: the class {} is not among {}, which are {}. Add it there.", place,
                   in_quotes(name), Option("classes"), quoted_list(classes));
}

}  // namespace stoker
