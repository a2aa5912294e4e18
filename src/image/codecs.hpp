#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// Errors: a DataError that says what is wrong; the caller adds where.
namespace stoker {

inline constexpr std::string_view kJpegSignature = "\xff\xd8\xff";
inline constexpr std::string_view kPngSignature = "\x89PNG\r\n";

/// 8-bit grey or RGB pixels, with the channels of each pixel side by side.
struct Bitmap {
  std::size_t channels = 0;
  std::size_t height = 0;
  std::size_t width = 0;
  std::vector<std::uint8_t> pixels;
};

/// Throws unless a picture of this size is within the limit. Call it before allocating.
void check_picture_size(std::size_t height, std::size_t width);

// If Stoker was built without the library, these say so.
Bitmap decode_jpeg(std::span<const std::byte> file);
Bitmap decode_png(std::span<const std::byte> file);

/// With a triangle filter: bilinear when enlarging, and free of aliasing when shrinking.
Bitmap resize(Bitmap picture, std::size_t height, std::size_t width);

}  // namespace stoker
