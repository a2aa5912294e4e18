#include "order/row_order.hpp"

#include <algorithm>
#include <array>
#include <numeric>

// Highway compiles this file once for each instruction set.
#define HWY_TARGET_INCLUDE "order/row_order.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

void permute_side_by_side(const Permutation& permutation, std::span<std::int64_t> indices) {
  for (std::int64_t& index : indices) index = static_cast<std::int64_t>(permutation(index));
}

#else

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kSideBySide = 128;
using WordTag = hn::CappedTag<std::uint32_t, 16>;
using Words = hn::Vec<WordTag>;
constexpr WordTag kWords;

HWY_INLINE Words scramble(Words words, std::uint64_t key) {
  words = hn::Xor(words, hn::Set(kWords, static_cast<std::uint32_t>(key)));
  words = hn::Mul(words, hn::Set(kWords, Permutation::kFirstFactor));
  words = hn::Xor(words, hn::ShiftRight<Permutation::kFold>(words));
  return hn::Mul(words, hn::Set(kWords, Permutation::kSecondFactor));
}

// The upper half of each product.
HWY_INLINE Words scale_below(Words words, Words bound) {
  const hn::Repartition<std::uint64_t, WordTag> pairs;
  const Words odd = hn::BitCast(kWords, hn::ShiftRight<32>(hn::BitCast(pairs, words)));
  return hn::OddEven(hn::BitCast(kWords, hn::MulEven(odd, bound)),
                     hn::BitCast(kWords, hn::ShiftRight<32>(hn::MulEven(words, bound))));
}

// Each round goes over all the indices, so that no multiplication waits for the one before it.
void run_rounds(const Permutation& permutation, std::size_t count, std::uint32_t* highs,
                std::uint32_t* lows) {
  const Words range = hn::Set(kWords, permutation.high_range());
  const Words low_mask = hn::Set(kWords, (1U << permutation.low_bits()) - 1);
  const auto unused_bits = static_cast<int>(32 - permutation.low_bits());
  for (int pair = 0; pair < Permutation::kRoundPairs; ++pair) {
    const std::uint64_t key = permutation.key_of(pair);
    for (std::size_t i = 0; i < count; i += hn::Lanes(kWords)) {
      const Words step = scale_below(scramble(hn::Load(kWords, lows + i), key), range);
      const Words high = hn::Add(hn::Load(kWords, highs + i), step);
      hn::Store(hn::Min(high, hn::Sub(high, range)), kWords, highs + i);
    }
    for (std::size_t i = 0; i < count; i += hn::Lanes(kWords)) {
      const Words step =
          hn::ShiftRightSame(scramble(hn::Load(kWords, highs + i), key >> 32), unused_bits);
      hn::Store(hn::And(hn::Add(hn::Load(kWords, lows + i), step), low_mask), kWords, lows + i);
    }
  }
}

void permute_side_by_side(const Permutation& shared, std::span<std::int64_t> indices) {
  const Permutation permutation = shared;  // a copy cannot alias the indices
  const std::uint32_t bits = permutation.low_bits();
  alignas(64) std::array<std::uint32_t, kSideBySide> highs{};
  alignas(64) std::array<std::uint32_t, kSideBySide> lows{};
  for (std::size_t first = 0; first < indices.size(); first += kSideBySide) {
    const auto part = indices.subspan(first, std::min(kSideBySide, indices.size() - first));
    for (std::size_t i = 0; i < part.size(); ++i) {
      highs[i] = static_cast<std::uint32_t>(static_cast<std::uint64_t>(part[i]) >> bits);
      lows[i] = static_cast<std::uint32_t>(part[i]) & ((1U << bits) - 1);
    }
    run_rounds(permutation, part.size(), highs.data(), lows.data());
    for (std::size_t i = 0; i < part.size(); ++i) {
      part[i] = static_cast<std::int64_t>(
          permutation.walk_inside(std::uint64_t{highs[i]} << bits | lows[i]));
    }
  }
}

#endif

}  // namespace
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
  } else if (order_ == Order::sequential && first + std::ssize(rows) <= size_) {
    std::iota(rows.begin(), rows.end(), first);
  } else {
    for (std::int64_t& row : rows) row = row_at(first++);
  }
}

}  // namespace stoker
#endif
