#include "core/arena.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/fields.hpp"

namespace stoker {

std::byte* Arena::take(std::size_t bytes) {
  constexpr std::size_t kSmallestBlock = std::size_t{256} << 10;
  bytes = round_up(std::max<std::size_t>(bytes, 1), alignof(std::max_align_t));
  if (bytes > size_ - used_) {
    // Pages that are never written cost nothing.
    const std::size_t size = std::max({2 * size_, std::bit_ceil(bytes), kSmallestBlock});
    blocks_.push_back(std::make_unique_for_overwrite<std::byte[]>(size));
    size_ = size;
    used_ = 0;
  }
  return blocks_.back().get() + std::exchange(used_, used_ + bytes);
}

}  // namespace stoker
