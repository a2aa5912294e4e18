#pragma once

#include <string_view>

#include "stoker/transform.hpp"
#include "transform/resizing.hpp"

// The checks that pictures of one size and of any sizes share. Errors: OptionError.
namespace stoker {

Resizing checked_resize(const Resize& resize, const Field& field);
void check_crop(const Crop& crop, std::string_view field);

/// Throws DataError if a side is past the limit.
void require_short_sides(Sides sides);

bool seems_channels_last(const Field& field);

inline bool is_named_as_mask(const Field& field) {
  return field.name == "label" || field.name == "mask";
}

/// Of a field of one shape, with its channels first.
inline Sides sides_of(const Field& field) {
  return {static_cast<std::int32_t>(field.shape.end()[-2]),
          static_cast<std::int32_t>(field.shape.back())};
}

}  // namespace stoker
