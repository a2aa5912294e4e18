#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "stoker/schema.hpp"
#include "transform/picture.hpp"

// The SIMD loops of the CPU back end.
namespace stoker {

/// Neighbouring elements to normalise and convert.
struct Stretch {
  const std::byte* in;
  const std::byte* coming;  ///< As many are prefetched from here meanwhile.
  std::byte* out;
  std::size_t count;  ///< At least Kernels::lanes.
  const float* means;
  const float* scales;
};

inline constexpr std::int32_t kWidestNarrowLine = 64;

/// The SIMD loops for one pair of types, in the best instruction set that the CPU has.
struct Kernels {
  std::size_t lanes = 0;  ///< 0 if there are none for the pair.
  void (*stretch)(const Stretch&) = nullptr;
  /// For narrow lines, `stride` bytes apart, with one mean and scale. They are read whole, and an
  /// element whose mask has no bits is taken as 0.
  void (*lines)(const Stretch& first, std::size_t lines, std::size_t stride,
                const float* masks) = nullptr;
};

/// With `each`, every element has its own mean and scale. With `mirror`, the output runs backwards.
Kernels find_kernels(DType in, DType out, bool each, bool mirror);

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
