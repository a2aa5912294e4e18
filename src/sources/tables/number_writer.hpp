#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "sources/tables/findings.hpp"

namespace stoker::tables {

using CellShape = std::span<const std::int64_t>;

std::int64_t elements_in(CellShape shape);

/// Writes numeric cells as elements of one dtype, and reports those that cannot be.
class NumberWriter {
 public:
  /// If `notes_missing`, the first cell that `missing` stands in for is noted as `missing_label`.
  NumberWriter(DType dtype, std::optional<double> missing, bool notes_missing);

  /// Each of `span` goes `stride` bytes after the one before.
  void write_scalars(const Cells& cells, Span span, std::byte* out, std::size_t stride,
                     const Whereabouts& where) const;

  /// The cells of `span`, of any numeric or list type, end to end. Each must have that shape.
  void write_flat(const Cells& cells, Span span, CellShape shape, std::byte* out,
                  const Whereabouts& where) const;

  void write(const Number& number, std::byte* out, const Whereabouts& where,
             std::int64_t i = 0) const;
  void write_missing(std::int64_t count, std::byte* out, const Whereabouts& where,
                     std::int64_t i = 0) const;

  /// Whether `cells` are already what it would write.
  [[nodiscard]] bool would_copy(const Cells& cells) const;

 private:
  void write_sparse(const Cells& cells, std::int64_t i, std::int64_t width, std::byte* out,
                    const Whereabouts& where) const;
  template <class From, class To>
  void write_packed(const Cells& cells, Span span, std::byte* out, std::size_t stride,
                    const Whereabouts& where) const;

  DType dtype_;
  std::size_t size_;
  bool has_missing_;
  bool notes_missing_;
  std::optional<std::uint64_t> missing_bits_;  // unless there is none, or the dtype cannot hold it
};

}  // namespace stoker::tables
