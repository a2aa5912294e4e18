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

/// How rows will be asked for. All but `usual` mean that they will not stay in the page cache.
enum class Access { usual, in_order, scattered };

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

  /// Fits the reading ahead of any mapped file to `access`. The latest advice holds.
  virtual void advise(Access access) const = 0;

  /// Locates, then copies.
  void read(std::span<const std::int64_t> rows, Columns out) const final;
};

// The same for any source. One that cannot locate reads into `scratch`, and is not cheap.
void locate(const Source& source, std::span<const std::int64_t> rows, Columns scratch,
            Addresses addresses);
bool is_cheap(const Source& source);
void advise(const Source& source, Access access);

/// Packs `count` rows at `out`. A row that is already in its place is left alone.
void gather_rows(const std::byte* const* rows, std::size_t count, std::size_t row_bytes,
                 std::byte* out, const std::byte* const* next_field = nullptr);

}  // namespace stoker
