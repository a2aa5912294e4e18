#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stoker/dataset.hpp"
#include "stoker/export.hpp"
#include "stoker/resize.hpp"
#include "stoker/schema.hpp"
#include "stoker/sequences.hpp"

namespace stoker {

/// The order of a picture's axes. A two-dimensional sample is one channel in either.
enum class Layout {
  chw,  ///< Channels, height, width.
  hwc,  ///< Height, width, channels.
};

/// Cuts a window from a picture.
struct Crop {
  std::int64_t height = 0;  ///< In pixels; as stored if 0.
  std::int64_t width = 0;   ///< In pixels; as stored if 0.
  std::int64_t pad = 0;     ///< Pixels of stored zeros that are first added on every side.
  bool random = false;      ///< Anywhere, rather than in the centre.
};

/// What happens to one field on its way into a batch: resize, crop, flip, then
/// `(x - mean) * scale`, rounded to nearest even and saturated to `dtype`.
/// Random choices depend only on seed, epoch and position, so fields of one size move together.
struct Transform {
  std::string field = "data";  ///< The stored field that it applies to.

  /// Of the output. As stored if unset, or f32 (f64 for f64) if `mean`, `scale` or `one_hot` is
  /// set.
  std::optional<DType> dtype{};

  /// Subtracted, in stored units, so from 0 to 255 for most pictures. One value, one for each
  /// channel, or one for each stored element; 0 if empty.
  std::vector<double> mean{};
  std::vector<double> scale{};  ///< Multiplied by, and given as `mean` is; 1 if empty.

  Crop crop{};  ///< None if unset.

  /// Mirrors left to right, half of the time.
  bool flip = false;

  /// Of the output; as stored if unset.
  std::optional<Layout> layout{};

  /// If positive, turns an integer label into this many values: one 1 among zeros. A label out of
  /// range is a DataError. Combines only with `dtype`.
  std::int64_t one_hot = 0;

  /// How three-dimensional samples are stored. Keras and Caffe2 store `hwc`. Unset means `chw`, but
  /// where it matters, that is an OptionError for a shape such as 32x32x3.
  std::optional<Layout> stored_layout{};

  /// None if unset. It comes first, so what is said above of stored pictures holds for the resized
  /// ones. Pictures of any sizes need this or a crop to give them one, unless all have the first's.
  Resize resize{};

  /// The name in the batch; `field` if empty. A field may have several transforms with different
  /// names. Each makes random choices of its own: the same as the nth of any other field.
  std::string output{};

  /// For a sequence; to the batch's longest, with zeros, if unset. Of the rest, only `dtype`,
  /// `mean` and `scale` apply, as to one item.
  Padding padding{};
};

/// Reads `data` once and returns the transform that gives its field `data` mean 0 and deviation 1:
/// for each column of a flat sample, or each channel of a picture. A constant one is only centred,
/// and values that are not finite are left out.
/// Errors: those of reading; OptionError if there is no field `data`, or its layout is in doubt.
[[nodiscard]] STOKER_API Transform standardize(const Dataset& data,
                                               std::optional<Layout> stored_layout = {});

namespace detail {

// For the Python package, which lets Ctrl-C through in `progress`.
[[nodiscard]] STOKER_API Transform standardize(const Dataset& data,
                                               std::optional<Layout> stored_layout,
                                               const Progress& progress);

}  // namespace detail

}  // namespace stoker
