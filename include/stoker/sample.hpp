#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>

#include "stoker/export.hpp"
#include "stoker/schema.hpp"

namespace stoker {

/// The fields of one sample, in host memory, each packed in C order.
/// Ownership: one that is passed to your function is lent for that call, and so are its spans.
///   Using it allocates nothing. A copy, or one from Dataset::read, owns its values.
/// Threading: as a standard container.
/// Errors: OptionError if there is no such field, or `T` is not of its dtype.
class STOKER_API Sample {
 public:
  Sample(const Sample& other);
  /// A lent sample keeps its fields, and takes the values of those that `other` has too.
  Sample& operator=(const Sample& other);
  ~Sample();

  /// A field's values. Also throws for a field that has yet to be set. A picture is decoded when it
  /// is first asked for, here or by `shape`, and a damaged one throws DataError.
  template <class T>
  [[nodiscard]] std::span<const T> get(std::string_view field) const& {
    return typed<const T>(bytes_to_get(field, dtype_of<T>()));
  }
  template <class T>
  void get(std::string_view field) const&& = delete;

  /// The values to fill in, which start as zeros. A sequence needs its `shape` in this sample, and
  /// is a DataError past 256 MiB; set to another length, it keeps its first values in a new span.
  /// So does a picture of any size, which starts anew at another, and is a DataError without
  /// pixels. For any other field `shape` must be the field's, or left out.
  template <class T>
  std::span<T> set(std::string_view field, std::initializer_list<std::int64_t> shape = {}) & {
    return typed<T>(bytes_to_set(field, dtype_of<T>(), shape));
  }
  template <class T>
  std::span<T> set(std::string_view field, const Shape& shape) & {
    return typed<T>(bytes_to_set(field, dtype_of<T>(), shape));
  }

  /// Of a field in this sample, so with no kVariable.
  [[nodiscard]] const Shape& shape(std::string_view field) const&;
  [[nodiscard]] Shape shape(std::string_view field) const&& { return shape(field); }

 private:
  friend class SampleFrame;

  struct Entry;
  struct Values;

  explicit Sample(std::span<Entry> entries);

  template <class T>
  static std::span<T> typed(std::span<std::byte> bytes) {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  [[nodiscard]] std::span<std::byte> bytes_to_get(std::string_view field, DType dtype) const;
  [[nodiscard]] std::span<std::byte> bytes_to_set(std::string_view field, DType dtype,
                                                  std::span<const std::int64_t> shape);
  [[nodiscard]] Entry& entry_of(std::string_view field) const;

  std::unique_ptr<Values> values_;  // null if it is lent
  std::span<Entry> entries_;
};

}  // namespace stoker
