#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/host_device.hpp"
#include "order/random.hpp"
#include "stoker/resize.hpp"

// The geometry and arithmetic of a resize. It uses only operations that IEEE 754 rounds in one way,
// so every processor gets the same bits.
namespace stoker {

inline constexpr std::int32_t kLongestSide = 65'535;

struct Sides {
  std::int32_t height = 0;
  std::int32_t width = 0;

  bool operator==(const Sides&) const = default;
};

struct Box {
  std::int32_t top = 0;
  std::int32_t left = 0;
  std::int32_t height = 0;
  std::int32_t width = 0;

  [[nodiscard]] STOKER_HOST_DEVICE static Box all_of(Sides sides) {
    return {0, 0, sides.height, sides.width};
  }
  [[nodiscard]] STOKER_HOST_DEVICE std::int32_t bottom() const { return top + height; }
  [[nodiscard]] STOKER_HOST_DEVICE std::int32_t right() const { return left + width; }
};

/// A checked Resize, as plain data. With no size it leaves pictures as they are.
struct Resizing {
  Sides sides;
  std::int32_t short_side = 0;
  Filter filter = Filter::bilinear;
  bool random = false;
  double least_area = 0;
  double most_area = 0;
  double least_ratio = 0;
  double most_ratio = 0;
  bool spares_masks = false;  ///< No filter was given, so they get nearest.

  [[nodiscard]] bool is_set() const { return sides.height > 0 || short_side > 0; }

  /// A long side past the limit is given as one more than that.
  [[nodiscard]] Sides sides_for(Sides stored) const {
    if (short_side == 0) return is_set() ? sides : stored;
    const auto scaled = [&](std::int64_t longer, std::int64_t shorter) {
      const std::int64_t side = longer * short_side / shorter;
      return static_cast<std::int32_t>(side > kLongestSide ? kLongestSide + 1 : side);
    };
    return stored.width <= stored.height ? Sides{scaled(stored.height, stored.width), short_side}
                                         : Sides{short_side, scaled(stored.width, stored.height)};
  }

  /// What is resized, by RandomResizedCrop's rules. `word` is random.
  [[nodiscard]] STOKER_HOST_DEVICE Box part_of(Sides stored, std::uint64_t word) const {
    constexpr int kTries = 10;
    if (!random) return Box::all_of(stored);
    const double height = stored.height;
    const double width = stored.width;
    for (int attempt = 0; attempt < kTries; ++attempt) {
      const std::uint64_t bits = draw(word, attempt);
      const double share = static_cast<std::uint32_t>(bits >> 32) * 0x1p-32;
      const double area = height * width * (least_area + (most_area - least_area) * share);
      const double ratio = ratio_at(static_cast<std::uint32_t>(bits));
      const double across = floor(sqrt(area * ratio) + 0.5);
      const double down = floor(sqrt(area / ratio) + 0.5);
      if (across < 1 || across > width || down < 1 || down > height) continue;
      Box box{0, 0, static_cast<std::int32_t>(down), static_cast<std::int32_t>(across)};
      const std::uint64_t place = draw(word, kTries);
      box.top = place_within(static_cast<std::uint32_t>(place >> 32), stored.height - box.height);
      box.left = place_within(static_cast<std::uint32_t>(place), stored.width - box.width);
      return box;
    }
    Box box = Box::all_of(stored);
    if (width / height < least_ratio) box.height = at_least_one(width / least_ratio);
    if (width / height > most_ratio) box.width = at_least_one(height * most_ratio);
    box.top = (stored.height - box.height) / 2;
    box.left = (stored.width - box.width) / 2;
    return box;
  }

 private:
  // Log-uniform, from a square root for each bit: exp and log differ between processors.
  [[nodiscard]] STOKER_HOST_DEVICE double ratio_at(std::uint32_t bits) const {
    double ratio = least_ratio;
    double root = most_ratio / least_ratio;
    for (int bit = 0; bit < 16; ++bit) {
      root = sqrt(root);
      if ((bits >> bit & 1) != 0) ratio *= root;
    }
    return ratio;
  }
  STOKER_HOST_DEVICE static std::int32_t place_within(std::uint32_t word, std::int32_t spare) {
    return static_cast<std::int32_t>(below32(word, spare + 1));
  }
  STOKER_HOST_DEVICE static std::int32_t at_least_one(double side) {
    return side < 1 ? 1 : static_cast<std::int32_t>(floor(side + 0.5));
  }
};

/// Weights are in fixed point, with Pillow's precision.
inline constexpr int kWeightBits = 22;

/// The stored pixels that one new pixel is a blend of.
struct Taps {
  std::int32_t first = 0;
  std::int32_t count = 0;
};

/// One axis of a resize, from `from` pixels to `to`.
class AxisFilter {
 public:
  STOKER_HOST_DEVICE AxisFilter(std::int32_t from, std::int32_t to, Filter filter)
      : from_(from),
        filter_(from == to ? Filter::nearest : filter),
        scale_(static_cast<double>(from) / to),
        stretch_(scale_ < 1 ? 1 : scale_),
        radius_(filter == Filter::bicubic ? 2 * stretch_ : stretch_) {}

  /// Also holds for any shorter `from`.
  [[nodiscard]] std::int32_t most_taps() const {
    return 2 * static_cast<std::int32_t>(std::ceil(radius_)) + 1;
  }

  [[nodiscard]] STOKER_HOST_DEVICE bool blends() const { return filter_ != Filter::nearest; }

  /// Where `index` lies, for a filter that does not blend. Pillow adds up the steps, and a product
  /// would now and then round to another pixel.
  [[nodiscard]] STOKER_HOST_DEVICE double place_of(std::int32_t index) const {
    if (scale_ == 1) return index + 0.5;
    double place = scale_ * 0.5;
    for (; index > 0; --index) place += scale_;
    return place;
  }
  [[nodiscard]] double step() const { return scale_; }

  [[nodiscard]] STOKER_HOST_DEVICE Taps taps(std::int32_t index) const {
    if (!blends()) return {static_cast<std::int32_t>(place_of(index)), 1};
    const double centre = (index + 0.5) * scale_;
    const double low = centre - radius_ + 0.5;
    const double high = centre + radius_ + 0.5;
    const std::int32_t first = low < 0 ? 0 : static_cast<std::int32_t>(low);
    return {first, (high > from_ ? from_ : static_cast<std::int32_t>(high)) - first};
  }

  /// Writes one weight for each of `taps`, which are those of `index`.
  STOKER_HOST_DEVICE void weigh(std::int32_t index, Taps taps, std::int32_t* weights) const {
    if (!blends()) {
      *weights = 1 << kWeightBits;
      return;
    }
    const double centre = (index + 0.5) * scale_;
    const double squeeze = 1 / stretch_;
    double total = 0;
    for (std::int32_t i = 0; i < taps.count; ++i) {
      total += curve((taps.first + i - centre + 0.5) * squeeze);
    }
    for (std::int32_t i = 0; i < taps.count; ++i) {
      const double weight = curve((taps.first + i - centre + 0.5) * squeeze) / total;
      weights[i] =
          static_cast<std::int32_t>(weight * (1 << kWeightBits) + (weight < 0 ? -0.5 : 0.5));
    }
  }

 private:
  // A triangle, or Keys's cubic with a = -0.5.
  [[nodiscard]] STOKER_HOST_DEVICE double curve(double x) const {
    x = fabs(x);
    if (filter_ == Filter::bilinear) return x < 1 ? 1 - x : 0;
    if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
    return x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
  }

  std::int32_t from_;
  Filter filter_;
  double scale_;
  double stretch_;
  double radius_;
};

/// The weighted sum of `value_at(0)` to `value_at(count - 1)`, rounded and clamped to a `T`.
template <class T, class ValueAt>
STOKER_HOST_DEVICE T blend(const std::int32_t* weights, std::int32_t count,
                           const ValueAt& value_at) {
  using Sum = std::conditional_t<sizeof(T) == 1, std::int32_t, std::int64_t>;
  constexpr Sum kMost = (Sum{1} << 8 * sizeof(T)) - 1;
  Sum sum = 1 << (kWeightBits - 1);
  for (std::int32_t i = 0; i < count; ++i) sum += Sum{weights[i]} * value_at(i);
  sum >>= kWeightBits;
  return static_cast<T>(sum < 0 ? 0 : sum > kMost ? kMost : sum);
}

}  // namespace stoker
