#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/columns.hpp"
#include "stoker/source.hpp"

namespace stoker {

/// The most rows that one call of `locate` is asked for, so that callers can work on the stack.
inline constexpr std::size_t kMaxLocatedRows = 256;

/// For each field, where the bytes of each row are. They need not be aligned.
class Addresses {
 public:
  /// `table` has `kMaxLocatedRows` entries for each field.
  explicit Addresses(const std::byte** table) : table_(table) {}

  [[nodiscard]] const std::byte** of(std::size_t field) const {
    return table_ + field * kMaxLocatedRows;
  }
  [[nodiscard]] Addresses from_field(std::size_t field) const { return Addresses(of(field)); }
  [[nodiscard]] Addresses from_row(std::size_t row) const { return Addresses(table_ + row); }

  /// Records that the first `rows` rows are those of `columns`.
  void point_into(const ColumnSet& columns, std::size_t rows) const;

  /// Records that `rows` are those of an array whose rows are `stride` bytes apart.
  void point_at(std::size_t field, std::span<const std::int64_t> rows, const std::byte* array,
                std::size_t stride) const {
    const std::byte** address = of(field);
    for (const std::int64_t row : rows) *address++ = array + row * stride;
  }

 private:
  const std::byte** table_;
};

/// A source that can say where its rows already lie, so that nothing copies them before the pass
/// that builds a batch.
class LocatingSource : public Source {
 public:
  /// Fills `addresses`. What has to be decoded goes to its place in `scratch`, which has room for
  /// all of `rows`. Threading and errors are those of `read`.
  virtual void locate(std::span<const std::int64_t> rows, Columns scratch,
                      Addresses addresses) const = 0;

  /// Whether locating costs so little that handing it to another thread would lose time.
  [[nodiscard]] virtual bool is_cheap() const = 0;

  /// Locates, then copies.
  void read(std::span<const std::int64_t> rows, Columns out) const final;
};

// The same for any source. One that cannot locate reads into `scratch`, and is not cheap.
void locate(const Source& source, std::span<const std::int64_t> rows, Columns scratch,
            Addresses addresses);
bool is_cheap(const Source& source);

/// Asks the CPU to start loading `bytes` bytes.
inline __attribute__((always_inline)) void prefetch(const std::byte* start, std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  for (std::size_t at = 0; at < bytes; at += kCacheLine) __builtin_prefetch(start + at);
  __builtin_prefetch(start + bytes - 1);
}

/// Keeps the loads of scattered rows some way ahead of a loop over them.
class RowPrefetcher {
 public:
  // About 2 KiB in flight hides a miss. Past 4 KiB of a row the hardware prefetcher has caught on.
  RowPrefetcher(std::span<const std::byte* const> rows, std::size_t row_bytes)
      : rows_(rows),
        ahead_(std::clamp<std::size_t>(2048 / row_bytes, 1, 16)),
        bytes_(std::min<std::size_t>(row_bytes, 4096)) {
    for (const std::byte* row : rows.first(std::min(ahead_, rows.size()))) prefetch(row, bytes_);
  }

  /// Call this before using row `i`.
  __attribute__((always_inline)) void before(std::size_t i) const {
    if (i + ahead_ < rows_.size()) prefetch(rows_[i + ahead_], bytes_);
  }

 private:
  std::span<const std::byte* const> rows_;
  std::size_t ahead_;
  std::size_t bytes_;
};

/// Packs `count` rows at `out`. A row that is already in its place is left alone.
void gather_rows(const std::byte* const* rows, std::size_t count, std::size_t row_bytes,
                 std::byte* out);

}  // namespace stoker
