#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/row_source.hpp"

namespace stoker {

/// Packs `rows` at `out`. A row that is already in its place is left alone. `next_field`, if any,
/// has the same rows of the field that is done next, to prefetch.
void gather_rows(std::span<const std::byte* const> rows, std::size_t row_bytes, std::byte* out,
                 const std::byte* const* next_field);

/// How many rows to decode in one read, so that they are still in the cache when they are used.
inline std::int64_t rows_per_decoding(std::size_t row_bytes) {
  return std::clamp<std::int64_t>((std::size_t{64} << 10) / row_bytes, 1, kMaxRowsPerRead);
}

/// One read of rows that have the schema's shape, and the reader's answer.
class LocatedRows {
 public:
  /// Rows that have to be decoded go to `scratch`. Check `files` once the rows have been used.
  LocatedRows(Reader& reader, RowNumbers rows, const ColumnSet& scratch, FileWatch& files,
              OnFailure on_failure = OnFailure::stop);
  LocatedRows(const LocatedRows&) = delete;
  LocatedRows& operator=(const LocatedRows&) = delete;

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] const BadRows& bad() const { return bad_; }

  [[nodiscard]] std::span<const std::byte* const> bytes(std::size_t field) const {
    return {bytes_[field].data(), count_};
  }
  [[nodiscard]] const std::byte* const* field_after(std::size_t field) const {
    return field + 1 < scratch_.fields() ? bytes_[field + 1].data() : nullptr;
  }

  /// Copies to the scratch whatever lies elsewhere.
  void pack(decltype(gather_rows)& gather = gather_rows) const;

 private:
  const ColumnSet& scratch_;
  std::array<std::array<const std::byte*, kMaxRowsPerRead>, kMaxFields> bytes_;
  BadRows bad_;
  std::size_t count_;
};

/// Reads `count` rows from `first` on into `out`, and returns how many there were.
/// Adds every bad one to `bad` by its number, or if that is null, throws the error of the first.
std::size_t read_packed(Reader& reader, std::int64_t first, std::size_t count, const ColumnSet& out,
                        BadRows* bad = nullptr);

}  // namespace stoker
