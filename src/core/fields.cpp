#include "core/fields.hpp"

#include <algorithm>
#include <array>

#include "core/messages.hpp"
#include "core/sequences.hpp"

namespace stoker {

std::string_view name_of(DType dtype) {
  constexpr std::array<std::string_view, 12> kNames = {"u8",  "i8",  "u16", "i16",  "u32", "i32",
                                                       "u64", "i64", "f16", "bf16", "f32", "f64"};
  const auto index = static_cast<std::size_t>(dtype);
  return index < kNames.size() ? kNames[index] : "unknown";
}

std::int64_t elements_of(const Field& field) {
  if (is_sequence(field)) {
    throw option_error("the field {} differs in length from sample to sample. Give it one with {}.",
                       field, Option("windows"));
  }
  if (is_variable(field)) {
    throw option_error("the field {} differs in shape from sample to sample. Give it one with {}.",
                       field, Option("resize"));
  }
  std::int64_t count = 1;
  for (const std::int64_t extent : field.shape) count *= extent;
  return count;
}

std::size_t size_of(const Field& field) { return elements_of(field) * size_of(field.dtype); }

std::optional<std::string> objection_to(DType dtype, const Shape& shape) {
  if (dtype < DType::u8 || dtype > DType::f64) return "the dtype is not one of DType's values";
  if (shape.size() > kMaxDimensions) {
    return formatted("a sample has {} dimensions, and the limit is {}", shape.size(),
                     kMaxDimensions);
  }
  if (std::ranges::any_of(shape, [](std::int64_t extent) { return extent < 1; })) {
    return formatted("a sample has shape {}, but every extent must be at least 1", shape);
  }
  std::size_t bytes = size_of(dtype);
  for (const std::int64_t extent : shape) {
    if (static_cast<std::size_t>(extent) > kMaxSampleBytes / bytes) {
      return formatted("a sample of {} {} is over the limit of {}", dtype, shape,
                       readable_bytes(kMaxSampleBytes));
    }
    bytes *= extent;
  }
  return std::nullopt;
}

void check_schema(const Schema& schema, bool has_pictures) {
  if (schema.empty() || schema.size() > kMaxFields) {
    throw option_error("a data set needs 1 to {} fields, but this one has {}.", kMaxFields,
                       schema.size());
  }
  for (std::size_t i = 0; i < schema.size(); ++i) {
    const Field& field = schema[i];
    if (field.name.empty()) throw option_error("field {} has no name. Give it one.", i);
    if (find_field(schema, field.name) != i) {
      throw option_error("two fields are named {}. Rename one.", in_quotes(field.name));
    }
    Field fixed = is_sequence(field) ? item_of(field) : field;
    if (has_pictures && is_picture_field(field) &&
        field.shape == Shape{field.shape[0], kVariable, kVariable}) {
      fixed.shape.resize(1);
    }
    if (is_variable(fixed)) {
      throw option_error(
          "field {}: every extent but the first must be at least 1. Only pictures vary in "
          "others: they have their channels first, vary in both sides, and are opened or set one "
          "at a time.",
          field);
    }
    if (const auto objection = objection_to(fixed.dtype, fixed.shape)) {
      throw option_error("field {}: {}.", in_quotes(field.name), *objection);
    }
  }
}

Field reshaped(Field field, const Shape& shape) {
  const std::int64_t elements = elements_of(field);
  field.shape = shape;
  if (objection_to(field.dtype, shape) || elements_of(field) != elements) {
    throw option_error("{} is {}, but a sample has {} values. Give extents that multiply to that.",
                       Option("shape"), shape, elements);
  }
  return field;
}

std::optional<std::size_t> find_field(const Schema& schema, std::string_view name) {
  const auto found = std::ranges::find(schema, name, &Field::name);
  if (found == schema.end()) return std::nullopt;
  return found - schema.begin();
}

std::size_t require_field(const Schema& schema, std::string_view name, std::string_view operation) {
  if (const auto index = find_field(schema, name)) return *index;
  throw option_error("{}: there is no field {}. The fields are {}.", operation, in_quotes(name),
                     list_of(schema));
}

std::size_t sample_bytes(const Schema& schema) {
  std::size_t bytes = 0;
  for (const Field& field : schema) bytes += held_bytes(field);
  return bytes;
}

}  // namespace stoker
