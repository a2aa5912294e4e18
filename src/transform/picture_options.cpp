#include "transform/picture_options.hpp"

#include <algorithm>

#include "core/fields.hpp"
#include "core/messages.hpp"

namespace stoker {

Resizing checked_resize(const Resize& resize, const Field& field) {
  const auto refuse = [&](const std::string& why) {
    return option_error("the {} of {}: {}", Option("resize"), in_quotes(field.name), why);
  };
  const auto [least, most] = std::minmax({resize.height, resize.width, resize.short_side});
  if (least < 0 || most > kLongestSide || (resize.height > 0) != (resize.width > 0) ||
      (resize.height > 0 && resize.short_side > 0)) {
    throw refuse(
        formatted("it is {}x{} with a short side of {}. Give a height and a width, or a short "
                  "side, up to {}.",
                  resize.height, resize.width, resize.short_side, kLongestSide));
  }
  if (resize.random && resize.height == 0) {
    throw refuse("a random part needs a height and a width. Give both.");
  }
  const auto [area, ratio] = std::pair(resize.area, resize.ratio);
  if (!(area[0] > 0 && area[0] <= area[1] && area[1] <= 1 && ratio[0] >= 1e-3 &&
        ratio[0] <= ratio[1] && ratio[1] <= 1e3)) {
    throw refuse(
        formatted("the area is {} to {} and the ratio {} to {}. Give the least first, an area "
                  "above 0 and up to 1, and a ratio from 0.001 to 1000.",
                  area[0], area[1], ratio[0], ratio[1]));
  }
  if (!resize.random && (resize.area != Resize().area || resize.ratio != Resize().ratio)) {
    throw refuse(
        formatted("an area and a ratio are those of a random part. Set {}, or leave them out.",
                  Option("random")));
  }
  if (most == 0) return {};
  if ((field.shape.size() != 2 && field.shape.size() != 3) || is_sequence(field)) {
    throw refuse(
        formatted("it needs a picture of 2 or 3 dimensions, but the field is {}. Give the "
                  "source a {}.",
                  field, Option("shape")));
  }
  const Filter filter =
      resize.filter.value_or(is_named_as_mask(field) ? Filter::nearest : Filter::bilinear);
  const bool blends = filter == Filter::bilinear || filter == Filter::bicubic;
  if (filter != Filter::nearest &&
      (!blends || (field.dtype != DType::u8 && field.dtype != DType::u16))) {
    throw refuse(
        formatted("bilinear and bicubic need u8 or u16, and the field is {}. Set {} to "
                  "nearest, or cast the field.",
                  field, Option("filter")));
  }
  return {{static_cast<std::int32_t>(resize.height), static_cast<std::int32_t>(resize.width)},
          static_cast<std::int32_t>(resize.short_side),
          filter,
          resize.random,
          area[0],
          area[1],
          ratio[0],
          ratio[1],
          !resize.filter};
}

void check_crop(const Crop& crop, std::string_view field) {
  constexpr std::int64_t kMaxPad = 1 << 16;
  if (crop.height >= 0 && crop.width >= 0 && crop.pad >= 0 && crop.pad <= kMaxPad) return;
  throw option_error(
      "the transform of {}: the crop is {}x{} with pad {}. None may be negative, and the pad at "
      "most {}.",
      in_quotes(field), crop.height, crop.width, crop.pad, kMaxPad);
}

void require_short_sides(Sides sides) {
  if (std::max(sides.height, sides.width) <= kLongestSide) return;
  throw data_error(
      "a side of the picture is, or would become, longer than the limit of {} pixels. "
      "Shrink it, or leave it out.",
      kLongestSide);
}

bool seems_channels_last(const Field& field) {
  const Shape& shape = field.shape;
  return shape.size() == 3 && shape[0] > 4 && shape[1] != 1 && shape[2] <= 4;
}

}  // namespace stoker
