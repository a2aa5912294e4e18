#pragma once

#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "stoker/dataset.hpp"
#include "stoker/export.hpp"
#include "stoker/schema.hpp"

namespace stoker {

/// One field of every sample, packed in host memory. A shared handle: copies refer to one array.
/// The memory must not change while a loader uses it.
class Array {
 public:
  /// Refers to `values`, which must outlive every Dataset and Loader made from the result.
  /// `shape` is that of one sample.
  template <std::ranges::contiguous_range Range>
  requires std::ranges::borrowed_range<Range>
  [[nodiscard]] static Array borrow(std::string name, Range&& values, Shape shape = {}) {
    return {{std::move(name), dtype_of<std::ranges::range_value_t<Range>>(), std::move(shape)},
            std::as_bytes(std::span(std::ranges::data(values), std::ranges::size(values))),
            nullptr};
  }

  /// Takes `values` over. `shape` is that of one sample.
  template <class T>
  [[nodiscard]] static Array own(std::string name, std::vector<T> values, Shape shape = {}) {
    auto owner = std::make_shared<const std::vector<T>>(std::move(values));
    return {{std::move(name), dtype_of<T>(), std::move(shape)},
            std::as_bytes(std::span(*owner)),
            owner};
  }

  /// For memory whose type is known only at run time. `owner`, if any, keeps `bytes` alive.
  Array(Field field, std::span<const std::byte> bytes, std::shared_ptr<const void> owner)
      : field_(std::move(field)), bytes_(bytes), owner_(std::move(owner)) {}

  [[nodiscard]] const Field& field() const { return field_; }
  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

 private:
  Field field_;
  std::span<const std::byte> bytes_;
  std::shared_ptr<const void> owner_;
};

/// A data set with one field for each array. Nothing is copied.
/// Errors: DataError if an array is empty, ends inside a sample, or differs from the others in
///   length; OptionError for a repeated name or an impossible shape.
[[nodiscard]] STOKER_API Dataset from_arrays(std::vector<Array> arrays);

/// Sequences that lie end to end in `values`, whose name they take, and whose shape is that of one
/// item. `offsets` are integers: the item at which each starts, and then the total. The values are
/// not copied.
/// Errors: DataError unless the offsets go from 0 to the total and never back; OptionError for an
///   impossible shape.
[[nodiscard]] STOKER_API Dataset from_ragged(const Array& values, const Array& offsets);

}  // namespace stoker
