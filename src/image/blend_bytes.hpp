#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// The SIMD loops of a resize. Between the two passes a pixel is a quad: four channels of one byte.
namespace stoker {

/// The same number of weights for each new pixel along an axis.
struct TapTable {
  std::int32_t taps = 0;
  std::span<std::int32_t> firsts;
  std::int32_t* weights = nullptr;
};

/// Lines that are blended together, so that they share each load of a weight.
inline constexpr std::size_t kLinesTogether = 4;
/// Lines of quads have room for a multiple of this many.
inline constexpr std::size_t kQuadsTogether = 16;

/// Makes a line of quads from up to four channels in any layout.
void gather_quads(const std::uint8_t* in, std::ptrdiff_t channel_stride,
                  std::ptrdiff_t column_stride, std::int32_t channels,
                  std::span<std::uint32_t> out);

/// Blends kLinesTogether `lines` of `width` quads into lines that are `out_stride` quads apart.
/// `room` holds kLinesTogether lines of each width.
void blend_across(const std::uint32_t* const* lines, std::size_t width, const TapTable& table,
                  std::uint32_t* room, std::uint32_t* out, std::size_t out_stride);

/// Where the planes of a picture start, and how many bytes apart they and their lines are.
struct Planes {
  std::uint8_t* start;
  std::int32_t count;  ///< Up to four.
  std::int32_t width;
  std::ptrdiff_t plane_stride;
  std::ptrdiff_t row_stride;
};

/// The latest lines of quads. Line `y` is at `y & mask`, so they stay in the first cache.
struct QuadLines {
  std::uint32_t* start;
  std::size_t stride;  ///< In quads.
  std::size_t mask;

  [[nodiscard]] std::uint32_t* at(std::size_t y) const { return start + (y & mask) * stride; }
};

/// Blends `lines` into one line of each plane for each of `table.firsts`.
void blend_down(const QuadLines& lines, const TapTable& table, const Planes& out);

}  // namespace stoker
