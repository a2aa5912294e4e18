#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stoker/transform.hpp"
#include "transform/outputs.hpp"
#include "transform/recipe.hpp"

namespace stoker {

/// A Transform, checked against the field that it applies to.
class FieldTransform {
 public:
  /// Throws OptionError if `transform` does not suit `stored`.
  FieldTransform(const Field& stored, const Output& output);
  FieldTransform(const Field& stored, const Transform& transform)
      : FieldTransform(stored, Output{.name = stored.name, .transform = transform}) {}

  [[nodiscard]] std::size_t stored_field() const { return stored_field_; }
  [[nodiscard]] bool resizes() const { return resize_.has_value(); }
  [[nodiscard]] const Field& delivered() const { return delivered_; }

  /// The means, then the scales. Empty if the recipe does no arithmetic.
  [[nodiscard]] std::span<const std::byte> table() const { return table_; }

  /// The recipe for a processor that has a copy of `table()` at `table`. It may point into this.
  [[nodiscard]] Recipe recipe(const std::byte* table) const;

  [[nodiscard]] bool checks_values() const { return recipe_.kind == Recipe::Kind::one_hot; }

  /// If `checks_values()`: why this value cannot be transformed, or nothing if it can.
  [[nodiscard]] std::optional<std::string> objection_to_value(const std::byte* stored) const;

 private:
  /// Notes the resize, and returns the field that it makes.
  Field resized(const Field& stored, const Transform& transform);
  void compile(const Field& stored, const Transform& transform);

  std::size_t stored_field_;
  std::optional<StoredResize> resize_;
  Field delivered_;
  Recipe recipe_;
  std::vector<std::byte> table_;
};

/// How the elements of a sample fall into channels: element i is in `i / run % count`.
struct Channels {
  std::int64_t count = 1;
  std::int64_t run = 1;
};

/// Throws OptionError if no layout is given, and the usual one would suit the shape badly.
void require_plain_layout(const Field& field, std::optional<Layout> given);

/// A flat sample's channels are its columns, and a two-dimensional sample has one.
Channels channels_of(const Field& field, Layout layout);

}  // namespace stoker
