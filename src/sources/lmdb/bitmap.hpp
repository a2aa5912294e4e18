#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace stoker {

/// 8-bit grey or RGB pixels, with the channels of each pixel side by side.
struct Bitmap {
  std::size_t channels = 0;
  std::size_t height = 0;
  std::size_t width = 0;
  std::vector<std::uint8_t> pixels;
};

/// The resize of LmdbOptions::shape, with a triangle filter. Its bytes are released, and are not
/// quite those of Resize.
Bitmap resize(Bitmap picture, std::size_t height, std::size_t width);

}  // namespace stoker
