#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/elements.hpp"
#include "core/text.hpp"
#include "sources/tables/column_types.hpp"

namespace stoker::tables {

/// One element of any dtype.
struct Number {
  DType dtype;
  std::array<std::byte, 8> bytes{};

  template <class T>
  static Number of(DType dtype, T value) {
    Number number{dtype};
    store(number.bytes.data(), value);
    return number;
  }
  [[nodiscard]] double as_double() const { return load_as_double(bytes.data(), dtype); }
  [[nodiscard]] std::string as_text() const;
};

/// Some consecutive cells.
struct Span {
  std::int64_t first;
  std::int64_t count;
};

/// An array contradicts its type or itself. Whoever knows the file makes a DataError of it.
struct Malformed {
  std::string_view cause;
};

/// The cells of one array of the C data interface, which must outlive them, as must their type.
/// That interface gives no sizes of buffers, so those are trusted. All else is checked as it is
/// used, and throws Malformed.
class Cells {
 public:
  /// Those of `array` in `span`, counted from 0.
  Cells(const ColumnType& type, const ArrowArray* array, Span span);
  /// Any number of cells that all hold `constant`.
  Cells(const ColumnType& type, const std::string& constant) : type_(&type), constant_(&constant) {}

  [[nodiscard]] const ColumnType& type() const { return *type_; }
  [[nodiscard]] const Cells& child(std::size_t index) const { return children_[index]; }

  [[nodiscard]] bool may_have_nulls() const { return validity_ != nullptr; }
  [[nodiscard]] bool is_null(std::int64_t i) const {
    if (validity_ != nullptr && !bit_at(validity_, i)) return true;
    return type_->kind == Kind::null ||
           (type_->kind == Kind::dictionary && children_[0].is_null(index_at(i)));
  }

  /// Where cell `i` lies, if the cells are plain numbers side by side; else null.
  [[nodiscard]] const std::byte* packed(std::int64_t i) const {
    const bool is_packed = type_->kind == Kind::number && constant_ == nullptr;
    return is_packed ? values_ + (offset_ + i) * size_of(type_->dtype) : nullptr;
  }

  // Of a cell that is not null, and of a type that has such a thing.

  [[nodiscard]] Number number(std::int64_t i) const;
  [[nodiscard]] std::string_view text(std::int64_t i) const;
  /// Of a list, among the cells of `child(0)`.
  [[nodiscard]] Span elements(std::int64_t i) const;

  /// A scalar as a category: its text, or its number spelled in `room`. Nothing for null and NaN.
  [[nodiscard]] std::optional<std::string_view> name(std::int64_t i, std::string& room) const;

  /// Roughly the memory that they take.
  [[nodiscard]] std::size_t bytes(Span span) const;

 private:
  [[nodiscard]] bool bit_at(const std::byte* bits, std::int64_t i) const {
    return (std::to_integer<unsigned>(bits[(offset_ + i) / 8]) >> (offset_ + i) % 8 & 1) != 0;
  }
  void bind_children();
  [[nodiscard]] const std::byte* buffer(std::int64_t index) const;
  [[nodiscard]] std::int64_t integer_at(std::int64_t place) const;
  [[nodiscard]] std::int64_t index_at(std::int64_t i) const;
  [[nodiscard]] Span between_offsets(Span span, std::int64_t limit) const;
  [[nodiscard]] std::string_view view_at(std::int64_t i) const;
  [[nodiscard]] Number decimal_at(std::int64_t i) const;

  const ColumnType* type_;
  const std::string* constant_ = nullptr;
  const ArrowArray* array_ = nullptr;
  std::int64_t offset_ = 0;  // of cell 0 in the buffers
  std::int64_t count_ = 0;
  const std::byte* validity_ = nullptr;
  const std::byte* values_ = nullptr;  // or offsets, indices or views
  std::vector<Cells> children_;
};

}  // namespace stoker::tables
