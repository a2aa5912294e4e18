#include "loader/growing_memory.hpp"

#include <algorithm>
#include <utility>

#include "core/messages.hpp"

namespace stoker {

GrowingMemory::GrowingMemory(const LoaderContext& context, std::size_t bytes, bool pinned,
                             bool copied)
    : context_(context), pinned_(pinned), on_device_(!pinned || copied) {
  if (bytes > 0) add_block(bytes);
}

void GrowingMemory::add_block(std::size_t size) {
  Backend& backend = *context_.backend;
  blocks_.push_back({on_device_ ? backend.allocate(MemoryKind::device, size) : nullptr,
                     pinned_ ? backend.allocate(MemoryKind::pinned, size) : nullptr, size});
}

GrowingMemory::Room GrowingMemory::take(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  // The newest is as a rule the largest, and then holds a whole run.
  const auto found = std::find_if(blocks_.rbegin(), blocks_.rend(), [=](const Block& block) {
    return block.size - block.used >= bytes;
  });
  Block& block = found != blocks_.rend() ? *found : grow(bytes);
  const std::size_t at = std::exchange(block.used, block.used + bytes);
  return {(pinned_ ? block.pinned : block.device).get() + at,
          (on_device_ ? block.device : block.pinned).get() + at};
}

GrowingMemory::Block& GrowingMemory::grow(std::size_t bytes) {
  std::size_t held = 0;
  for (const Block& block : blocks_) held += block.size;
  // Twice what this run has needed so far, but no more than a slot's share of what is left.
  const std::size_t share = context_.bytes_left() / (2 * context_.memory_plan.slot_count);
  const std::size_t size = std::max(bytes, std::min(2 * std::max(held, bytes), share));

  RingBytes& tally = context_.ring_bytes;
  const std::size_t needed = context_.memory_plan.fixed_bytes + (tally.limited += size);
  try {
    if (needed > context_.memory_plan.limit) {
      throw DeviceError(formatted(
          "next: a batch of long sequences needs {} more, which would take the loader past its "
          "limit of {} bytes. Raise {}, lower {}, or set the padding's {} and {}.",
          readable_bytes(bytes), context_.memory_plan.limit, Option("memory"), Option("batch_size"),
          Option("max_length"), Option("truncate")));
    }
    add_block(size);
  } catch (...) {
    tally.limited -= size;
    throw;
  }
  if (on_device_) tally.device += size;
  if (pinned_) tally.pinned += size;
  return blocks_.back();
}

void GrowingMemory::clear() {
  for (Block& block : blocks_) block.used = 0;
}

void GrowingMemory::send(StreamView stream) const {
  for (const Block& block : blocks_) {
    if (!pinned_ || !on_device_ || block.used == 0) continue;
    context_.backend->copy(block.device.get(), block.pinned.get(), block.used, stream);
  }
}

}  // namespace stoker
