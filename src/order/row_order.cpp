#include "order/row_order.hpp"

#include <algorithm>
#include <array>
#include <numeric>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "order/row_order.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::HWY_NAMESPACE {

// The inner loops have a fixed length and no branches, so the compiler turns them into this
// target's vectors, and the rounds stay the very code that the GPU runs.
void permute_side_by_side(const Permutation& shared, std::span<std::int64_t> indices) {
  constexpr std::size_t kLanes = 64;
  const Permutation permutation = shared;  // a copy cannot alias the indices
  for (std::size_t first = 0; first < indices.size(); first += kLanes) {
    const auto part = indices.subspan(first, std::min(kLanes, indices.size() - first));
    std::array<std::uint32_t, kLanes> high{};
    std::array<std::uint32_t, kLanes> low{};
    for (std::size_t i = 0; i < part.size(); ++i) {
      high[i] = permutation.high_of(part[i]);
      low[i] = permutation.low_of(part[i]);
    }
    for (int pair = 0; pair < Permutation::kRoundPairs; ++pair) {
      for (std::size_t i = 0; i < kLanes; ++i) permutation.run_round_pair(pair, high[i], low[i]);
    }
    for (std::size_t i = 0; i < part.size(); ++i) {
      part[i] =
          static_cast<std::int64_t>(permutation.walk_inside(permutation.join(high[i], low[i])));
    }
  }
}

}  // namespace stoker::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker {

HWY_EXPORT(permute_side_by_side);

void permute_all(const Permutation& permutation, std::span<std::int64_t> indices) {
  HWY_DYNAMIC_DISPATCH(permute_side_by_side)(permutation, indices);
}

void RowOrder::rows_from(std::int64_t first, std::span<std::int64_t> rows) const {
  constexpr std::size_t kFewestWorthSimd = 8;
  if (order_ == Order::shuffle && rows.size() >= kFewestWorthSimd &&
      first + std::ssize(rows) <= size_) {
    std::iota(rows.begin(), rows.end(), first);
    permute_all(permutation_, rows);
  } else {
    for (std::int64_t& row : rows) row = row_at(first++);
  }
}

}  // namespace stoker
#endif
