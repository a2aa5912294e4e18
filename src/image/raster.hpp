#pragma once

#include <cstddef>
#include <cstdint>

#include "core/scratch.hpp"
#include "transform/resizing.hpp"

namespace stoker {

/// Some of the pixels of a picture, in any layout. It owns none.
struct Raster {
  std::byte* start = nullptr;  ///< Of the first channel at the top left of `box`.
  Box box;                     ///< Within the whole picture.
  std::int32_t channels = 0;
  std::size_t element_bytes = 1;

  // In bytes. Grey that is shown as colour has a `channel_stride` of 0.
  std::ptrdiff_t channel_stride = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t column_stride = 0;

  bool has_quads = false;    ///< Each pixel is an aligned word of four one-byte channels.
  bool has_indices = false;  ///< Of a palette, which must not be blended.
  bool may_be_mask = false;  ///< It is one channel, as stored.
  bool is_narrowed = false;  ///< The file has 16 bits, and these are 8.

  /// Uninitialised, with the channels of each pixel side by side.
  static Raster interleaved(Box box, std::int32_t channels, std::size_t element_bytes,
                            Scratch::Frame& memory) {
    const auto element = static_cast<std::ptrdiff_t>(element_bytes);
    const std::ptrdiff_t line = element * channels * box.width;
    std::byte* const start = memory.take<std::byte>(line * box.height);
    const bool quads = element_bytes == 1 && channels == 4;
    return {start, box, channels, element_bytes, element, line, element * channels, quads};
  }

  static Raster planar(std::byte* start, Box box, std::int32_t channels,
                       std::size_t element_bytes) {
    const auto element = static_cast<std::ptrdiff_t>(element_bytes);
    const std::ptrdiff_t line = element * box.width;
    return {start, box, channels, element_bytes, line * box.height, line, element};
  }

  [[nodiscard]] Sides sides() const { return {box.height, box.width}; }

  /// By its place in the whole picture.
  [[nodiscard]] std::byte* at(std::int32_t channel, std::int32_t y, std::int32_t x) const {
    return start +
           (channel * channel_stride + (y - box.top) * row_stride + (x - box.left) * column_stride);
  }
  [[nodiscard]] std::uint8_t* line(std::int32_t y) const {
    return reinterpret_cast<std::uint8_t*>(at(0, y, box.left));
  }
};

}  // namespace stoker
