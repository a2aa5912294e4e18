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
    set_key(key);
  }

  STOKER_HOST_DEVICE void set_key(std::uint64_t key) {
    for (int pair = 0; pair < kRoundPairs; ++pair) keys_[pair] = draw(key, pair);
  }

  STOKER_HOST_DEVICE std::uint64_t operator()(std::uint64_t index) const {
    return walk_inside(encipher(index));
  }

  // The parts, for `permute_all`, which runs the same rounds with SIMD.
  static constexpr std::uint32_t kFirstFactor = 0x9e3779b1;
  static constexpr std::uint32_t kSecondFactor = 0x85ebca6b;
  static constexpr int kFold = 15;
  [[nodiscard]] std::uint32_t low_bits() const { return low_bits_; }
  [[nodiscard]] std::uint32_t high_range() const { return high_range_; }
  [[nodiscard]] std::uint64_t key_of(int pair) const { return keys_[pair]; }

  /// Follows the cycle from an enciphered index until it is back in [0, size).
  [[nodiscard]] STOKER_HOST_DEVICE std::uint64_t walk_inside(std::uint64_t index) const {
    while (index >= size_) index = encipher(index);
    return index;
  }

 private:
  /// Only the high bits of the result are used.
  STOKER_HOST_DEVICE static std::uint32_t scramble(std::uint32_t x) {
    x *= kFirstFactor;
    return (x ^ x >> kFold) * kSecondFactor;
  }

  [[nodiscard]] STOKER_HOST_DEVICE std::uint64_t encipher(std::uint64_t index) const {
    const std::uint32_t low_mask = (1U << low_bits_) - 1;
    auto high = static_cast<std::uint32_t>(index >> low_bits_);
    std::uint32_t low = static_cast<std::uint32_t>(index) & low_mask;
    for (const std::uint64_t key : keys_) {
      high += below32(scramble(low ^ static_cast<std::uint32_t>(key)), high_range_);
      high -= high >= high_range_ ? high_range_ : 0;
      low += scramble(high ^ static_cast<std::uint32_t>(key >> 32)) >> (32 - low_bits_);
      low &= low_mask;
    }
    return std::uint64_t{high} << low_bits_ | low;
  }

  std::uint64_t size_ = 0;
  std::uint32_t low_bits_ = 0;
  std::uint32_t high_range_ = 0;
  std::uint64_t keys_[kRoundPairs] = {};
};

}  // namespace stoker
