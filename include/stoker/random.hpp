#pragma once

#include <cstdint>

#include "stoker/export.hpp"

namespace stoker {

/// The randomness of one sample in Dataset::augment. Its numbers are the same on every machine and
/// in every release. It also drives `std::shuffle` and the standard distributions, but what those
/// make of it differs between standard libraries.
/// Threading: one thread at a time. A copy repeats the numbers that are to come.
class STOKER_API Random {
 public:
  using result_type = std::uint64_t;

  /// For trying a function out. A loader makes its own, from seed, epoch, position and row.
  explicit Random(std::uint64_t key) : key_(key) {}

  [[nodiscard]] static constexpr result_type min() { return 0; }
  [[nodiscard]] static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()();

  /// In [0, 1).
  double uniform();
  /// In [0, bound). Throws OptionError unless `bound` is positive.
  std::int64_t below(std::int64_t bound);
  /// With mean 0 and deviation 1.
  double normal();

 private:
  std::uint64_t key_;
  std::uint64_t used_ = 0;
};

}  // namespace stoker
