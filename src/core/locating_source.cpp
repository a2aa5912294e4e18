#include "core/locating_source.hpp"

#include <array>
#include <cstring>

#include "core/prefetch.hpp"

namespace stoker {
namespace {

template <std::size_t kBytes>
void gather_scalars(const std::byte* const* rows, std::size_t count, std::byte* out) {
  for (std::size_t i = 0; i < count; ++i) std::memmove(out + i * kBytes, rows[i], kBytes);
}

template <class Copy>
void gather_with(const RowPrefetcher prefetcher, std::span<const std::byte* const> rows,
                 std::size_t row_bytes, std::byte* out, const Copy& copy) {
  for (std::size_t i = 0; i < rows.size(); ++i, out += row_bytes) {
    prefetcher.before(i);
    if (rows[i] != out) copy(out, rows[i], row_bytes);
  }
}

// For rows of a few words, a call of memcpy costs as much as the copy.
template <std::size_t kWord>
struct CopyWords {
  void operator()(std::byte* out, const std::byte* row, std::size_t bytes) const {
    for (std::size_t at = 0; at + kWord < bytes; at += kWord) {
      std::memcpy(out + at, row + at, kWord);
    }
    std::memcpy(out + bytes - kWord, row + bytes - kWord, kWord);
  }
};

}  // namespace

void Addresses::point_into(const ColumnSet& columns, std::size_t rows) const {
  for (std::size_t field = 0; field < columns.fields(); ++field) {
    for (std::size_t row = 0; row < rows; ++row) of(field)[row] = columns.at(field, row);
  }
}

void LocatingSource::read(std::span<const std::int64_t> rows, Columns out) const {
  if (rows.empty()) return;
  std::array<const std::byte*, kMaxFields * kMaxLocatedRows> table;
  const Addresses addresses(table.data());
  const ColumnSet all(out, rows.size());
  for (std::size_t first = 0; first < rows.size(); first += kMaxLocatedRows) {
    const std::size_t count = std::min(kMaxLocatedRows, rows.size() - first);
    const ColumnSet part = all.rows(first, count);
    locate(rows.subspan(first, count), part, addresses);
    for (std::size_t field = 0; field < part.fields(); ++field) {
      gather_rows(addresses.of(field), count, part.row_bytes(field), part.at(field, 0),
                  field + 1 < part.fields() ? addresses.of(field + 1) : nullptr);
    }
  }
}

void locate(const Source& source, std::span<const std::int64_t> rows, Columns scratch,
            Addresses addresses) {
  if (const auto* locating = dynamic_cast<const LocatingSource*>(&source)) {
    locating->locate(rows, scratch, addresses);
  } else {
    source.read(rows, scratch);
    addresses.point_into(ColumnSet(scratch, rows.size()), rows.size());
  }
}

bool is_cheap(const Source& source) {
  const auto* locating = dynamic_cast<const LocatingSource*>(&source);
  return locating != nullptr && locating->is_cheap();
}

void advise(const Source& source, Access access) {
  if (const auto* locating = dynamic_cast<const LocatingSource*>(&source)) locating->advise(access);
}

void gather_rows(const std::byte* const* rows, std::size_t count, std::size_t row_bytes,
                 std::byte* out, const std::byte* const* next_field) {
  if (row_bytes == 8) return gather_scalars<8>(rows, count, out);
  if (row_bytes == 4) return gather_scalars<4>(rows, count, out);
  const auto gather = [&](const auto& copy) {
    gather_with({{rows, count}, row_bytes, next_field}, {rows, count}, row_bytes, out, copy);
  };
  if (row_bytes < 16 || row_bytes > 256) {
    return gather(
        [](void* to, const void* from, std::size_t size) { std::memcpy(to, from, size); });
  }
  if (row_bytes < 64) return gather(CopyWords<16>());
  gather(CopyWords<64>());
}

}  // namespace stoker
