#include "core/scratch.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/cache_prefetch.hpp"
#include "core/fault.hpp"

namespace stoker {

std::byte* Scratch::grown(std::size_t buffer, std::size_t size) {
  if (buffer >= buffers_.size()) buffers_.resize(buffer + 1);
  if (buffers_[buffer].size < size) {
    size = std::bit_ceil(size);  // pages that are never written cost nothing
    buffers_[buffer] = {std::make_unique_for_overwrite<std::byte[]>(size + kCacheLine), size};
  }
  std::byte* const start = buffers_[buffer].bytes.get();
  return start + (-reinterpret_cast<std::uintptr_t>(start) & (kCacheLine - 1));
}

void Scratch::grow_like(const Scratch& other) {
  for (std::size_t i = 0; i < other.buffers_.size(); ++i) grown(i, other.buffers_[i].size);
}

ScratchPool::ScratchPool(int threads) : all_(std::max(threads, 1)) {
  for (Scratch& scratch : all_) idle_.push_back(&scratch);
}

ScratchPool::Loan::Loan(ScratchPool& from) : pool(from) {
  const std::scoped_lock lock(pool.mutex_);
  scratch = pool.idle_.back();
  pool.idle_.pop_back();
}

ScratchPool::Loan::~Loan() {
  const std::scoped_lock lock(pool.mutex_);
  // Or one that is seldom needed would allocate long after the others are warm.
  for (Scratch* other : pool.idle_) error_of([&] { other->grow_like(*scratch); });
  pool.idle_.push_back(scratch);
}

}  // namespace stoker
