#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace stoker {

inline constexpr std::size_t kCacheLine = 64;

/// Keeps the loads of scattered rows some way ahead of a loop over them.
class RowPrefetcher {
 public:
  // 3 to 6 KiB in flight hides a miss. Past 4 KiB of a row the hardware prefetcher has caught on.
  // `next_field`, if any, has the same rows of the field that is done next, so that the misses of
  // labels overlap with those of the data.
  RowPrefetcher(std::span<const std::byte* const> rows, std::size_t row_bytes,
                const std::byte* const* next_field)
      : rows_(rows),
        next_field_(next_field),
        ahead_(std::min<std::size_t>((row_bytes < 2048 ? 6144 : 3072) / row_bytes + 1, 24)),
        bytes_(std::min<std::size_t>(row_bytes, 4096)) {
    // A prefetch holds up what follows until its page is looked up. Side by side, lookups overlap.
    std::uintptr_t page = 0;
    for (std::size_t i = 0; i < rows.size() && row_bytes > 4 * kCacheLine; ++i) {
      const std::uintptr_t own = reinterpret_cast<std::uintptr_t>(rows[i]) >> 12;
      if (std::exchange(page, own) != own) __builtin_prefetch(rows[i], 0, 1);
      if (row_bytes >= 2048) __builtin_prefetch(rows[i] + bytes_ - 1);
    }
    for (const std::byte* row : rows.first(std::min(ahead_, rows.size()))) fetch(row);
  }

  /// Call this before using row `i`.
  __attribute__((always_inline)) void before(std::size_t i) const {
    if (next_field_ != nullptr) __builtin_prefetch(next_field_[i], 0, 2);
    if (i + ahead_ < rows_.size()) fetch(rows_[i + ahead_]);
  }

  /// In place of that, for a loop that does its own prefetching: the row to fetch during row `i`.
  [[nodiscard]] __attribute__((always_inline)) const std::byte* coming(std::size_t i) const {
    if (next_field_ != nullptr) __builtin_prefetch(next_field_[i], 0, 2);
    return rows_[std::min(i + ahead_, rows_.size() - 1)];
  }

 private:
  __attribute__((always_inline)) void fetch(const std::byte* row) const {
    for (std::size_t at = 0; at < bytes_; at += kCacheLine) __builtin_prefetch(row + at);
    __builtin_prefetch(row + bytes_ - 1);
  }

  std::span<const std::byte* const> rows_;
  const std::byte* const* next_field_;
  std::size_t ahead_;
  std::size_t bytes_;
};

}  // namespace stoker
