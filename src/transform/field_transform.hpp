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
  /// Throws OptionError if the transform of `output` does not suit `stored`.
  FieldTransform(const Field& stored, const Output& output);

  [[nodiscard]] std::size_t stored_field() const { return stored_field_; }
  [[nodiscard]] bool resizes() const { return resize_.has_value(); }
  [[nodiscard]] bool widens() const { return recipe_.widens; }
  [[nodiscard]] const Field& delivered() const { return delivered_; }
  /// Null unless it delivers a sequence.
  [[nodiscard]] const Padder* padder() const {
    return recipe_.kind == Recipe::Kind::sequence ? &*padder_ : nullptr;
  }
  /// Whether the size of a batch depends on its rows.
  [[nodiscard]] bool varies() const { return padder() != nullptr && padder_->width == 0; }
  /// Of one delivered item of a sequence.
  [[nodiscard]] std::size_t item_bytes() const {
    return recipe_.out_elements * size_of(recipe_.out);
  }
  /// 0 if that varies.
  [[nodiscard]] std::size_t batch_bytes(std::int64_t rows) const {
    const bool has_total = recipe_.kind == Recipe::Kind::lengths && padder_->end_to_end;
    return (rows + (has_total ? 1 : 0)) * std::size_t{recipe_.out_bytes};
  }

  /// The means, then the scales. Empty if the recipe does no arithmetic, except that
  /// offsets have here the one 0 that they are in a batch of no rows.
  [[nodiscard]] std::span<const std::byte> table() const { return table_; }

  /// The recipe for a processor that has a copy of `table()` at `table`. It may point into this.
  [[nodiscard]] Recipe recipe(const std::byte* table) const;

  [[nodiscard]] bool checks_values() const {
    return recipe_.kind == Recipe::Kind::one_hot ||
           (padder() != nullptr && !padder_->truncates && padder_->longest < kLongestSequence);
  }

  /// If `checks_values()`: why this value cannot be transformed, or nothing if it can.
  [[nodiscard]] std::optional<std::string> objection_to_value(const std::byte* stored) const;

 private:
  /// Notes the resize, and returns the field that it makes.
  Field resized(const Field& stored, const Transform& transform, const Resizing& resizing);
  void compile(const Field& stored, const Transform& transform);
  void compile_sequence(const Field& stored, const Output& output);

  std::size_t stored_field_;
  std::optional<Padder> padder_;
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
