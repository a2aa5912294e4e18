#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <mutex>
#include <vector>

#include "core/fault.hpp"

namespace stoker {

/// Faults by row, where asking after a good row costs one bit test.
/// Threading: any number of threads at once.
class KnownFaults {
 public:
  /// Stays quick for up to about `expected` faults among `rows` rows.
  KnownFaults(std::int64_t rows, std::int64_t expected)
      : filter_(std::bit_ceil<std::uint64_t>(std::min({rows / 64 + 1, expected, kMostWords}))) {}

  KnownFaults(std::int64_t rows, const Faults& faults) : KnownFaults(rows, std::ssize(faults)) {
    for (const auto& [row, fault] : faults) add(row, fault);
  }

  void add(std::int64_t row, const Fault& fault) {
    const std::scoped_lock lock(mutex_);
    faults_.emplace(row, fault);
    filter_[word_of(row)] |= std::uint64_t{1} << (row & 63);
  }

  /// Null if there is none. It stays where it is.
  [[nodiscard]] const Fault* find(std::int64_t row) const {
    if ((filter_[word_of(row)].load(std::memory_order_relaxed) >> (row & 63) & 1) == 0) {
      return nullptr;
    }
    const std::scoped_lock lock(mutex_);
    const auto found = faults_.find(row);
    return found != faults_.end() ? &found->second : nullptr;
  }

 private:
  static constexpr std::int64_t kMostWords = 1 << 20;

  [[nodiscard]] std::size_t word_of(std::int64_t row) const {
    return static_cast<std::size_t>(row >> 6) & (filter_.size() - 1);
  }

  std::vector<std::atomic<std::uint64_t>> filter_;
  mutable std::mutex mutex_;
  Faults faults_;
};

}  // namespace stoker
