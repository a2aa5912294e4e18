#pragma once

#include <cstdint>

#include "core/elements.hpp"
#include "core/host_device.hpp"
#include "stoker/schema.hpp"
#include "transform/divisor.hpp"
#include "transform/padder.hpp"
#include "transform/picture.hpp"
#include "transform/resizing.hpp"

namespace stoker {

/// A subtraction feeding a multiplication cannot be fused, so every processor rounds it alike.
template <class Real>
STOKER_HOST_DEVICE Real normalize(Real value, Real mean, Real scale) {
  return (value - mean) * scale;
}

/// A resize of stored pictures of one size.
struct StoredResize {
  Resizing resizing;
  Axes stored;
};

/// A checked Transform for one field, as plain data that can be passed to a kernel.
struct Recipe {
  enum class Kind {
    copy,     ///< The bytes, unchanged.
    convert,  ///< Each element, normalised and converted.
    picture,  ///< Elements also move; see `picture`.
    one_hot,
    sequence,  ///< See `padder`. All but `in_bytes` and `out_bytes` is of one item.
    lengths,   ///< Or offsets. They are written with the sequence, which is the field before.
  };

  Kind kind = Kind::copy;
  DType in{};
  DType out{};
  bool exact = true;       ///< Elements keep their bits.
  bool widens = false;     ///< They keep their values, as integers of 32 or 64 bits.
  bool in_double = false;  ///< The type of the arithmetic, and of `means` and `scales`.
  std::uint32_t in_elements = 0;
  std::uint32_t out_elements = 0;
  std::uint32_t in_bytes = 0;
  std::uint32_t out_bytes = 0;

  /// How many stored elements in a row share a mean and a scale: all, 1, or a multiple of 4.
  Divisor sharing;
  bool by_channel = false;  ///< All elements of a channel have the same mean and scale.
  const void* means = nullptr;
  const void* scales = nullptr;

  Picture picture;

  /// In host memory. If set, it comes first, and gives the planes that all above but `in_bytes`
  /// takes for what is stored.
  const StoredResize* resize = nullptr;
  const Padder* padder = nullptr;  ///< In host memory. Set for `sequence` and `lengths`.
};

}  // namespace stoker
