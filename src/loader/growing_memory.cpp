#include "loader/growing_memory.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "core/messages.hpp"

namespace stoker {

GrowingMemory::GrowingMemory(const LoaderContext& context, std::size_t bytes, bool pinned,
                             bool copied, std::function<void()> await_readers)
    : context_(context),
      pinned_(pinned),
      on_device_(!pinned || copied),
      await_readers_(std::move(await_readers)),
      planned_(bytes) {
  if (bytes > 0) add_block(bytes);
}

void GrowingMemory::add_block(std::size_t size) {
  Backend& backend = *context_.backend;
  blocks_.push_back({on_device_ ? backend.allocate(MemoryKind::device, size) : nullptr,
                     pinned_ ? backend.allocate(MemoryKind::pinned, size) : nullptr, size});
}

GrowingMemory::Room GrowingMemory::take(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(is_clear_, false) && grown_ > share()) free_unused();
  // The newest is as a rule the largest, and then holds a whole run.
  Block* found = nullptr;
  for (Block& each : blocks_) {
    if (each.size - each.used >= bytes) found = &each;
  }
  Block& block = found != nullptr ? *found : grow(bytes);
  const std::size_t at = std::exchange(block.used, block.used + bytes);
  return {(pinned_ ? block.pinned : block.device).get() + at,
          (on_device_ ? block.device : block.pinned).get() + at};
}

// Of what the plan leaves spare. Each slot has two of these.
std::size_t GrowingMemory::share() const {
  const MemoryPlan& plan = context_.memory_plan;
  const std::size_t of_slot = (plan.limit - plan.fixed_bytes) / plan.slot_count;
  return (of_slot - std::min(of_slot, plan.slot.limited_bytes())) / 2;
}

void GrowingMemory::free_unused() {
  const auto is_spare = [](const Block& block) { return block.used == 0; };
  const auto grown = blocks_.begin() + (planned_ > 0 ? 1 : 0);
  if (std::none_of(grown, blocks_.end(), is_spare)) return;
  await_readers_();
  std::size_t freed = 0;
  for (const Block& block : std::span(grown, blocks_.end())) {
    freed += is_spare(block) ? block.size : 0;
  }
  blocks_.erase(std::remove_if(grown, blocks_.end(), is_spare), blocks_.end());
  grown_ -= freed;
  RingBytes& tally = context_.ring_bytes;
  tally.limited -= freed;
  if (on_device_) tally.device -= freed;
  if (pinned_) tally.pinned -= freed;
}

GrowingMemory::Block& GrowingMemory::grow(std::size_t bytes) {
  if (grown_ + bytes > share()) free_unused();
  // Twice what this run has needed so far, if that leaves other slots their shares.
  const std::size_t most = std::min(share() - std::min(share(), grown_), context_.bytes_left());
  const std::size_t size = std::max(bytes, std::min(2 * std::max(planned_ + grown_, bytes), most));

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
  grown_ += size;
  if (on_device_) tally.device += size;
  if (pinned_) tally.pinned += size;
  return blocks_.back();
}

void GrowingMemory::clear() {
  for (Block& block : blocks_) block.used = 0;
  is_clear_ = true;
}

void GrowingMemory::send(StreamView stream) const {
  for (const Block& block : blocks_) {
    if (!pinned_ || !on_device_ || block.used == 0) continue;
    context_.backend->copy(block.device.get(), block.pinned.get(), block.used, stream);
  }
}

}  // namespace stoker
