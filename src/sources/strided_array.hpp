#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "io/mapping.hpp"
#include "stoker/dataset.hpp"

namespace stoker {

/// An array as a file holds it. Samples lie along its first axis.
struct ArrayLayout {
  DType dtype{};
  std::int64_t rows = 0;
  Shape shape{};               ///< Of one sample.
  bool swapped = false;        ///< Elements are big-endian.
  bool fortran_order = false;  ///< The first axis varies fastest.
  std::size_t stride = 0;      ///< Bytes from one sample to the next; 0 if they are packed.

  /// Such as "60000x28x28 u8".
  [[nodiscard]] std::string summary() const;

  /// The bytes of a packed array. Throws a DataError that starts with `name` if it has no samples,
  /// or sizes that no file could back.
  [[nodiscard]] std::size_t checked_bytes(std::string_view name) const;
};

/// What the start of a file says about the array in it.
struct ArrayHeader {
  ArrayLayout layout;
  std::size_t bytes = 0;  ///< The array follows at this offset.
};

/// One field, `data`, read where it lies.
Dataset array_dataset(SharedBytes array, ArrayLayout layout, std::string description);

/// Reverses the bytes of each element.
void swap_bytes(std::span<std::byte> elements, std::size_t element_bytes);

}  // namespace stoker
