#pragma once

#include <cstdint>

#include "core/host_device.hpp"

// Counter-based randomness. Saved checkpoints depend on every constant in this folder.
namespace stoker {

/// SplitMix64's finaliser: a bijection in which every output bit depends on every input bit.
STOKER_HOST_DEVICE std::uint64_t mix_bits(std::uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

/// The `counter`th random word under `key`.
STOKER_HOST_DEVICE std::uint64_t draw(std::uint64_t key, std::uint64_t counter) {
  return mix_bits(key + (counter + 1) * 0x9e3779b97f4a7c15);
}

/// Scales a random word to [0, bound) without dividing.
STOKER_HOST_DEVICE std::uint64_t below(std::uint64_t word, std::uint64_t bound) {
#ifdef __CUDA_ARCH__
  return __umul64hi(word, bound);
#else
  return static_cast<std::uint64_t>(__extension__ static_cast<unsigned __int128>(word) * bound >>
                                    64);
#endif
}

STOKER_HOST_DEVICE std::uint32_t below32(std::uint32_t word, std::uint32_t bound) {
  return static_cast<std::uint32_t>(std::uint64_t{word} * bound >> 32);
}

/// Each use of a seed has a key of its own.
enum class Purpose : std::uint64_t {
  order = 1,
  augmentation = 2,
  split = 3,
  own_code = 4,
  stand_in = 5,
  mixture = 6,
  turns = 7,
};

STOKER_HOST_DEVICE std::uint64_t key_for(Purpose purpose, std::uint64_t seed, std::int64_t epoch) {
  return draw(draw(mix_bits(seed), static_cast<std::uint64_t>(purpose)), epoch);
}

}  // namespace stoker
