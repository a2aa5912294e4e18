#include "core/messages.hpp"
#include "core/text.hpp"
#include "image/codecs.hpp"

namespace stoker {
namespace {

// 0 past the end.
std::size_t number_at(std::string_view bytes, std::size_t at, std::size_t size, bool big_endian) {
  std::size_t number = 0;
  for (std::size_t i = 0; i < size && at + size <= bytes.size(); ++i) {
    number = number << 8 | static_cast<unsigned char>(bytes[at + (big_endian ? i : size - 1 - i)]);
  }
  return number;
}

// A directory is a count, and then entries of 12 bytes: tag, type, count and value.
int orientation_in(std::string_view tiff) {
  constexpr std::size_t kOrientationTag = 0x112;
  const auto number = [&](std::size_t at, std::size_t size) {
    return number_at(tiff, at, size, tiff.starts_with("MM"));
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    if (number(entry, 2) != kOrientationTag) continue;
    const std::size_t value = number(entry + 8, number(entry + 2, 2) == 4 ? 4 : 2);
    return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
  }
  return 1;
}

}  // namespace

int orientation_of_jpeg(std::span<const std::byte> file) {
  constexpr std::string_view kExif("Exif\0\0", 6);
  const std::string_view bytes = as_text(file);
  for (std::size_t at = 2; at + 4 <= bytes.size() && bytes[at] == '\xff';) {
    const char marker = bytes[at + 1];
    if (marker == '\xda') break;  // the pixels start
    const std::size_t size = number_at(bytes, at + 2, 2, true);
    const std::string_view segment = bytes.substr(at + 4, size);
    if (marker == '\xe1' && segment.starts_with(kExif)) {
      return orientation_in(segment.substr(kExif.size()));
    }
    at += 2 + size;
  }
  return 1;
}

}  // namespace stoker
