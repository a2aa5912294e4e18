#pragma once

#include <cstddef>
#include <cstdint>

#include "transform/picture.hpp"

namespace stoker {

/// A rectangle of pixels to copy, bit for bit, from one layout to another.
struct Patch {
  const std::byte* in;
  const std::byte* coming;  ///< The same rectangle is prefetched from here meanwhile.
  std::byte* out;
  std::int32_t lines;
  std::int32_t width;  ///< At least kNarrowestPatch.
  bool mirror;
};

inline constexpr std::int32_t kNarrowestPatch = 16;

/// Takes the strides from the Picture.
using Mover = void (*)(const Picture&, const Patch&);

/// The SIMD loop for elements of `size` bytes. Null if more than four channels are interleaved.
Mover find_mover(const Picture& picture, std::size_t size);

}  // namespace stoker
