#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/host_device.hpp"
#include "order/random.hpp"

namespace stoker {

/// A keyed bijection on [0, size), in constant memory, for sizes up to 2^62.
///
/// It is a Feistel network on pairs (high, low), where `low` has a power-of-two range and `high`
/// just enough to cover the size. So splitting an index needs no division, and only about one
/// result in sqrt(size) falls outside and must be sent through again.
class Permutation {
 public:
  /// Each pair of rounds changes both halves. Four rounds visibly keep neighbours together.
  static constexpr int kRoundPairs = 6;

  Permutation() = default;

  Permutation(std::uint64_t size, std::uint64_t key) : size_(size) {
    // Tiny halves mix badly, so tiny sizes are cut from a network of 16 by 16.
    const std::uint64_t covered = std::max<std::uint64_t>(size, 256);
    low_bits_ = static_cast<std::uint32_t>(std::bit_width(covered - 1)) / 2;
    high_range_ = static_cast<std::uint32_t>(((covered - 1) >> low_bits_) + 1);
    for (int pair = 0; pair < kRoundPairs; ++pair) keys_[pair] = draw(key, pair);
  }

  STOKER_HOST_DEVICE std::uint64_t operator()(std::uint64_t index) const {
    return walk_inside(encipher(index));
  }

  // The steps, for callers that run many indices side by side.

  [[nodiscard]] STOKER_HOST_DEVICE std::uint32_t high_of(std::uint64_t index) const {
    return static_cast<std::uint32_t>(index >> low_bits_);
  }

  [[nodiscard]] STOKER_HOST_DEVICE std::uint32_t low_of(std::uint64_t index) const {
    return static_cast<std::uint32_t>(index) & low_mask();
  }

  [[nodiscard]] STOKER_HOST_DEVICE std::uint64_t join(std::uint32_t high, std::uint32_t low) const {
    return std::uint64_t{high} << low_bits_ | low;
  }

  STOKER_HOST_DEVICE void run_round_pair(int pair, std::uint32_t& high, std::uint32_t& low) const {
    const std::uint64_t key = keys_[pair];
    high += below32(scramble(low ^ static_cast<std::uint32_t>(key)), high_range_);
    high -= high >= high_range_ ? high_range_ : 0;
    low += scramble(high ^ static_cast<std::uint32_t>(key >> 32)) >> (32 - low_bits_);
    low &= low_mask();
  }

  /// Follows the cycle from an enciphered index until it is back in [0, size).
  [[nodiscard]] STOKER_HOST_DEVICE std::uint64_t walk_inside(std::uint64_t index) const {
    while (index >= size_) index = encipher(index);
    return index;
  }

 private:
  /// Only the high bits of the result are used.
  STOKER_HOST_DEVICE static std::uint32_t scramble(std::uint32_t x) {
    x *= 0x9e3779b1;
    return (x ^ x >> 15) * 0x85ebca6b;
  }

  [[nodiscard]] STOKER_HOST_DEVICE std::uint32_t low_mask() const { return (1U << low_bits_) - 1; }

  [[nodiscard]] STOKER_HOST_DEVICE std::uint64_t encipher(std::uint64_t index) const {
    std::uint32_t high = high_of(index);
    std::uint32_t low = low_of(index);
    for (int pair = 0; pair < kRoundPairs; ++pair) run_round_pair(pair, high, low);
    return join(high, low);
  }

  std::uint64_t size_ = 0;
  std::uint32_t low_bits_ = 0;
  std::uint32_t high_range_ = 0;
  std::uint64_t keys_[kRoundPairs] = {};
};

}  // namespace stoker
