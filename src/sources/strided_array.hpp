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
  std::size_t offset = 0;      ///< Of the array, which follows its header.

  /// Such as "60000x28x28 u8".
  [[nodiscard]] std::string summary() const;

  /// The bytes of the header and a packed array. Throws a DataError that starts with `name` if it
  /// has no samples, or sizes that no file could back.
  [[nodiscard]] std::size_t checked_bytes(std::string_view name) const;
};

/// One field, `data`, read where it lies in `contents`.
Dataset array_dataset(const SharedBytes& contents, ArrayLayout layout, std::string description);

/// Reverses the bytes of each element.
void swap_bytes(std::span<std::byte> elements, DType dtype);

}  // namespace stoker
