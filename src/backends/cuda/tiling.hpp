#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>

#include "core/fields.hpp"

namespace stoker {

inline constexpr std::uint32_t kMostBlockThreads = 512;

/// The size of one field's output rows.
struct RowSize {
  std::uint32_t units;
  std::uint32_t bytes;

  /// The fewest rows that end on a sector of 32 bytes.
  [[nodiscard]] std::uint32_t aligned_rows() const { return 32 / std::gcd(32U, bytes); }
};

/// How a launch is cut into blocks. A tile is some neighbouring rows of one batch, in every field.
/// Its threads lie side by side along a stripe of those rows, one for each unit, and go down the
/// tile stripe by stripe. A stripe that is too wide for a block is cut into slices.
class Tiling {
 public:
  /// For a run of `run_rows` rows in batches of `batch_rows`, by the field with the most units.
  Tiling(RowSize widest, std::uint32_t batch_rows, std::int64_t run_rows, int multiprocessors) {
    // With whole sectors in a stripe, no two warps write to one. In a wide row that matters little.
    const std::uint32_t aligned = widest.units >= 4 * kUsualThreads ? 1 : widest.aligned_rows();
    const std::uint32_t stripe =
        std::min(aligned * std::max(1U, kUsualThreads / aligned / widest.units), batch_rows);
    const std::uint32_t units = stripe * widest.units;
    slices_ = std::max(1U, units / kUsualThreads);
    threads_ = static_cast<std::uint32_t>(round_up(divide_up(units, slices_), kWarp));
    slices_ = static_cast<std::uint32_t>(divide_up(units, threads_));

    // A block for each multiprocessor, and then as many stripes in each as pay for its start.
    const std::uint64_t spare = divide_up(run_rows, stripe) * slices_ / multiprocessors;
    const auto stripes = static_cast<std::uint32_t>(
        std::bit_floor(std::clamp<std::uint64_t>(spare, 1, kMostStripes)));
    rows_ = std::min(std::min(stripes, std::min(threads_, kUsualThreads) / stripe) * stripe,
                     batch_rows);
  }

  /// In a tile. There are no more than threads, since each is located by one.
  [[nodiscard]] std::uint32_t rows() const { return rows_; }
  [[nodiscard]] std::uint32_t slices() const { return slices_; }
  [[nodiscard]] std::uint32_t threads() const { return threads_; }

  /// The rows in a stripe of any field.
  [[nodiscard]] std::uint32_t stripe_rows(RowSize size) const {
    const std::uint32_t fitting = threads_ * slices_ / size.units;
    return fitting < size.aligned_rows() ? fitting : fitting - fitting % size.aligned_rows();
  }

 private:
  static constexpr std::uint32_t kUsualThreads = kMostBlockThreads / 2;
  static constexpr std::uint32_t kWarp = 32;
  static constexpr std::uint64_t kMostStripes = 16;

  std::uint32_t rows_;
  std::uint32_t slices_;
  std::uint32_t threads_;
};

}  // namespace stoker
