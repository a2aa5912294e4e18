#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

#include "core/fields.hpp"
#include "stoker/schema.hpp"

namespace stoker {

/// Columns that can be narrowed to some of their rows without allocating. Owns no samples.
class ColumnSet {
 public:
  ColumnSet() = default;

  explicit ColumnSet(std::size_t rows) : rows_(rows) {}

  void add(std::byte* start, std::size_t row_bytes) {
    row_bytes_[count_] = row_bytes;
    columns_[count_++] = {start, row_bytes * rows_};
  }

  [[nodiscard]] ColumnSet rows(std::size_t first, std::size_t count) const {
    ColumnSet part(count);
    for (std::size_t field = 0; field < count_; ++field) {
      part.add(at(field, first), row_bytes_[field]);
    }
    return part;
  }

  [[nodiscard]] std::byte* at(std::size_t field, std::size_t row) const {
    return columns_[field].data() + row * row_bytes_[field];
  }

  [[nodiscard]] std::size_t fields() const { return count_; }
  [[nodiscard]] std::size_t row_bytes(std::size_t field) const { return row_bytes_[field]; }

  operator Columns() const {  // NOLINT(google-explicit-constructor)
    return {columns_.data(), count_};
  }

 private:
  std::array<std::span<std::byte>, kMaxFields> columns_{};
  std::array<std::size_t, kMaxFields> row_bytes_{};
  std::size_t count_ = 0;
  std::size_t rows_ = 0;
};

/// Every column of a block starts on a multiple of this, which suits any vector access.
inline constexpr std::size_t kColumnAlignment = 256;

/// The size of one block of memory that holds `rows` samples, column after column.
inline std::size_t block_bytes(const Schema& schema, std::size_t rows) {
  std::size_t bytes = 0;
  for (const Field& field : schema) bytes += round_up(held_bytes(field) * rows, kColumnAlignment);
  return bytes;
}

/// The columns of such a block.
inline ColumnSet columns_in(std::byte* block, const Schema& schema, std::size_t rows) {
  ColumnSet columns(rows);
  for (const Field& field : schema) {
    columns.add(block, held_bytes(field));
    block += round_up(held_bytes(field) * rows, kColumnAlignment);
  }
  return columns;
}

/// Uninitialised host memory for some samples. Pages that are never written cost nothing.
class RowBuffer {
 public:
  RowBuffer(const Schema& schema, std::size_t rows)
      : block_(new std::byte[block_bytes(schema, rows)]),
        columns_(columns_in(block_.get(), schema, rows)) {}

  [[nodiscard]] const ColumnSet& columns() const { return columns_; }

 private:
  std::unique_ptr<std::byte[]> block_;
  ColumnSet columns_;
};

}  // namespace stoker
