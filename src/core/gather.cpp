#include "core/gather.hpp"

#include <cstring>
#include <numeric>

#include "core/cache_prefetch.hpp"

namespace stoker {
namespace {

template <std::size_t kBytes>
void gather_scalars(std::span<const std::byte* const> rows, std::byte* out) {
  for (std::size_t i = 0; i < rows.size(); ++i) std::memmove(out + i * kBytes, rows[i], kBytes);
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

void gather_rows(std::span<const std::byte* const> rows, std::size_t row_bytes, std::byte* out,
                 const std::byte* const* next_field) {
  if (row_bytes == 8) return gather_scalars<8>(rows, out);
  if (row_bytes == 4) return gather_scalars<4>(rows, out);
  const auto gather = [&](const auto& copy) {
    gather_with({rows, row_bytes, next_field}, rows, row_bytes, out, copy);
  };
  if (row_bytes < 16 || row_bytes > 256) {
    return gather(
        [](void* to, const void* from, std::size_t size) { std::memcpy(to, from, size); });
  }
  if (row_bytes < 64) return gather(CopyWords<16>());
  gather(CopyWords<64>());
}

LocatedRows::LocatedRows(Reader& reader, RowNumbers rows, const ColumnSet& scratch,
                         OnFailure on_failure)
    : scratch_(scratch) {
  std::array<FieldRefs, kMaxFields> fields;
  for (std::size_t field = 0; field < scratch.fields(); ++field) {
    fields[field] = {bytes_[field].data(), scratch.at(field, 0), scratch.row_bytes(field), nullptr};
  }
  count_ = reader.read(rows, {{fields.data(), scratch.fields()}, bad_, on_failure});
}

void LocatedRows::pack(decltype(gather_rows)& gather) const {
  for (std::size_t field = 0; field < scratch_.fields(); ++field) {
    gather(bytes(field), scratch_.row_bytes(field), scratch_.at(field, 0), field_after(field));
  }
}

std::size_t read_packed(Reader& reader, std::int64_t first, std::size_t count, const ColumnSet& out,
                        BadRows* bad) {
  std::array<std::int64_t, kMaxRowsPerRead> rows;
  std::iota(rows.begin(), rows.begin() + count, first);
  const LocatedRows located(reader, {rows.data(), count}, out,
                            bad != nullptr ? OnFailure::find_rows : OnFailure::stop);
  located.pack();
  for (const auto& [index, error] : located.bad()) {
    if (bad == nullptr) std::rethrow_exception(error);
    bad->emplace(first + index, error);
  }
  return located.count();
}

}  // namespace stoker
