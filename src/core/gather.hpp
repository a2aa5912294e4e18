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

/// The memory that reading a row of `source` may write to.
inline std::size_t working_bytes(const RowSource& source) {
  return sample_bytes(source.schema()) + source.storage().scratch_bytes;
}

/// How many rows to decode in one read, so that they are still in the cache when they are used.
inline std::int64_t rows_per_decoding(const RowSource& source) {
  return std::clamp<std::int64_t>((std::size_t{64} << 10) / working_bytes(source), 1,
                                  kMaxRowsPerRead);
}

/// One read of rows, and the reader's answer.
class LocatedRows {
 public:
  /// Rows that have to be decoded go to `scratch`.
  LocatedRows(Reader& reader, RowNumbers rows, const ColumnSet& scratch,
              const ReadContext& context);
  LocatedRows(const LocatedRows&) = delete;
  LocatedRows& operator=(const LocatedRows&) = delete;

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] const Faults& faults() const { return faults_; }

  /// Of a source with a size: reads `row` in place of row `i`, and returns its fault if it has one.
  /// `faults()` stays as it is.
  [[nodiscard]] std::optional<Fault> read_instead(std::size_t i, std::int64_t row);

  [[nodiscard]] std::span<const std::byte* const> bytes(std::size_t field) const {
    return {bytes_[field].data(), count_};
  }
  [[nodiscard]] const std::byte* const* field_after(std::size_t field) const {
    return field + 1 < scratch_.fields() ? bytes_[field + 1].data() : nullptr;
  }

  /// Copies to the scratch whatever lies elsewhere.
  void pack(decltype(gather_rows)& gather = gather_rows) const;

 private:
  [[nodiscard]] RowRefs refs() { return {{fields_.data(), scratch_.fields()}, faults_, context_}; }

  Reader& reader_;
  const ColumnSet& scratch_;
  ReadContext context_;
  std::array<std::array<const std::byte*, kMaxRowsPerRead>, kMaxFields> bytes_;
  std::array<FieldRefs, kMaxFields> fields_;
  Faults faults_;
  std::size_t count_;
};

/// Reads `count` rows from `first` on into `out`, as at those positions of epoch 0, and returns how
/// many there were. Adds every fault to `faults` by its row, or if that is null, throws the first.
/// The values of sequences can be relied on only if `count` is within kMaxRowsPerRead.
std::size_t read_packed(Reader& reader, std::int64_t first, std::size_t count, const ColumnSet& out,
                        Scratch& scratch, Faults* faults = nullptr);

}  // namespace stoker
