#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "stoker/schema.hpp"

namespace stoker {

inline constexpr std::size_t kMaxFields = 32;
inline constexpr std::size_t kMaxDimensions = 32;
inline constexpr std::size_t kMaxSampleBytes = std::size_t{256} << 20;

// A row of a field of variable shape holds only a reference to its values.
inline constexpr std::size_t kPictureRefBytes = 40;
inline constexpr std::size_t kSequenceRefBytes = 16;

inline bool is_variable(const Field& field) {
  return std::ranges::find(field.shape, kVariable) != field.shape.end();
}
inline bool is_sequence(const Field& field) {
  return !field.shape.empty() && field.shape[0] == kVariable;
}
inline bool is_picture_field(const Field& field) {
  return is_variable(field) && !is_sequence(field);
}
/// What a row of `field` takes in a column.
inline std::size_t held_bytes(const Field& field) {
  if (is_sequence(field)) return kSequenceRefBytes;
  return is_variable(field) ? kPictureRefBytes : size_of(field);
}

constexpr bool is_integer(DType dtype) { return dtype <= DType::i64; }

/// Why no sample can be of this type and shape, or nothing if one can. Never overflows.
std::optional<std::string> objection_to(DType dtype, const Shape& shape);

/// Throws OptionError unless the fields are possible and their names distinct.
void check_schema(const Schema& schema, bool has_pictures = false);

/// `field` with `shape`. Throws OptionError unless that has as many elements.
Field reshaped(Field field, const Shape& shape);

std::optional<std::size_t> find_field(const Schema& schema, std::string_view name);

/// As `find_field`, but throws an OptionError that starts with `operation` and lists the fields.
std::size_t require_field(const Schema& schema, std::string_view name, std::string_view operation);

/// The bytes that one sample holds, over all fields.
std::size_t sample_bytes(const Schema& schema);

constexpr std::size_t round_up(std::size_t size, std::size_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t each) {
  return count / each + (count % each != 0 ? 1 : 0);
}

}  // namespace stoker
