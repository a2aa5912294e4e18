#pragma once

#include "image/raster.hpp"

namespace stoker {

/// `part` of a picture is resized to `sides`, and `window` of that is kept.
struct Cut {
  Box part;
  Sides sides;
  Box window;  ///< Where it reaches outside, it has zeros.
  Filter filter = Filter::nearest;
  bool spares_masks = false;  ///< As Resizing's.

  /// The stored pixels that it is made of, which are at least one.
  [[nodiscard]] Box needed() const;
};

/// Writes the window to `out`, one plane for each channel. `in` must have all that is needed.
/// Elements that are blended are u8 or u16. It goes across first, as Pillow 12 does.
void resample(const Raster& in, const Cut& cut, std::byte* out, Scratch& scratch);

/// The same into `memory`, which must be the latest frame.
Raster resampled(const Raster& in, const Cut& cut, Scratch::Frame& memory);

/// Copies what lies within `to.box`, which `from` must have.
void copy_pixels(const Raster& from, const Raster& to);

}  // namespace stoker
