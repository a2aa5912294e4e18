#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace stoker {

/// As Pillow's filters.
enum class Filter {
  bilinear,  ///< Antialiased. It needs u8 or u16.
  bicubic,   ///< The same, and sharper.
  nearest,   ///< Keeps the values that are stored, as a mask needs. Palette indices always get it.
};

/// A new size for pictures. Give `height` and `width`, or `short_side`; with none, there is no
/// resize. A side may be up to 65,535.
struct Resize {
  std::int64_t height = 0;  ///< In pixels.
  std::int64_t width = 0;   ///< In pixels.

  /// In pixels. It keeps the proportions, with the long side rounded down.
  std::int64_t short_side = 0;

  /// Resizes a random part, as torchvision's RandomResizedCrop. Needs `height` and `width`.
  bool random = false;
  std::array<double, 2> area{0.08, 1};  ///< With `random`: the part's least and greatest share.
  std::array<double, 2> ratio{3.0 / 4, 4.0 / 3};  ///< The same for its width over its height.

  /// If unset, bilinear; but nearest for what may be a mask: a field named "label" or "mask", or
  /// one channel of Pixels::stored.
  std::optional<Filter> filter{};
};

}  // namespace stoker
