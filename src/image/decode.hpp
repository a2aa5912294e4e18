#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "image/raster.hpp"
#include "stoker/pictures.hpp"

// Errors: a DataError that says what is wrong; the caller adds where.
namespace stoker {

inline constexpr std::int64_t kMaxPixels = std::int64_t{1} << 26;

/// Given the size of a picture, returns the pixels that are needed. It may throw.
using ChooseBox = std::function<Box(Sides)>;

/// The options that bear on the values of pixels.
struct PixelStyle {
  Pixels pixels = Pixels::rgb;
  bool exif_orientation = false;
  bool bgr = false;
};

/// Such as "a JPEG file", if `head` starts one that `decode_picture` knows. Else empty.
std::string_view picture_kind(std::string_view head);

/// At least the box that is chosen, in `memory`. Those pixels are as in a full decoding.
Raster decode_picture(std::span<const std::byte> file, PixelStyle style, const ChooseBox& choose,
                      Scratch::Frame& memory);

/// One channel from the 8-bit red, green and blue of `colour`, in `memory`.
Raster brightness_of(const Raster& colour, Scratch::Frame& memory);

/// Throws unless a picture of this size is within the limits. Call it before allocating.
Sides checked_sides(std::int64_t height, std::int64_t width);

}  // namespace stoker
