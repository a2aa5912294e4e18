#pragma once

#include <vector>

#include "backends/backend.hpp"
#include "core/columns.hpp"
#include "loader/slot_layout.hpp"
#include "transform/field_transform.hpp"

namespace stoker {

/// How stored rows become batches: each field's transform, with its coefficients on the device.
class Assembler {
 public:
  /// The device bytes that the tables of means and scales take, each aligned like a column.
  static std::size_t bytes_for(const std::vector<FieldTransform>& transforms);

  /// Throws OutOfMemory.
  Assembler(Backend& backend, std::vector<FieldTransform> transforms);

  [[nodiscard]] const std::vector<FieldTransform>& transforms() const { return transforms_; }
  [[nodiscard]] const Schema& delivered() const { return delivered_; }

  /// What the back end is told about each field, for a slot whose device memory starts at `slot`.
  /// Either set of rows may be empty.
  [[nodiscard]] std::vector<FieldJob> jobs(const SlotLayout& layout, std::byte* slot,
                                           const ColumnSet& resident,
                                           const ColumnSet& staged) const;

 private:
  std::vector<FieldTransform> transforms_;
  Schema delivered_;
  Memory tables_;
  std::vector<Recipe> recipes_;
};

}  // namespace stoker
