#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "order/run.hpp"

namespace stoker {

/// An epoch's order with each group of positions sorted: longest first, and on a tie as they were.
/// It keeps the latest groups. Threading: any number of threads at once.
class LengthGroups {
 public:
  /// `lengths`, one for each row, must outlive it.
  LengthGroups(std::span<const std::int32_t> lengths, std::int64_t group_size);

  /// As Sampler's.
  void rows_from(const Run& run, std::int64_t first, std::span<std::int64_t> rows);
  /// Where the row at `position` was before the sorting.
  [[nodiscard]] std::int64_t drawn_at(const Run& run, std::int64_t position);

 private:
  struct Group {
    std::mutex mutex;
    std::int64_t epoch = -1;
    std::int64_t start = 0;
    std::vector<std::int64_t> rows;   // as drawn
    std::vector<std::uint64_t> keys;  // sorted; the low half of each is a place in `rows`
  };

  /// Calls `use` with the group of `position`, and its keys from there on.
  template <class Use>
  void with_group(const Run& run, std::int64_t position, const Use& use);

  std::span<const std::int32_t> lengths_;
  std::int64_t group_size_;
  std::vector<Group> groups_;
};

}  // namespace stoker
