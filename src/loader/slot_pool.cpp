#include "loader/slot_pool.hpp"

#include <algorithm>
#include <bit>

#include "core/messages.hpp"

namespace stoker {

SlotPool::SlotPool(const LoaderContext& context) : context_(context) {
  for (int i = 0; i < context.memory_plan.slot_count; ++i) {
    add(std::make_unique<Slot>(context, context.memory_plan.slot));
  }
}

void SlotPool::add(std::unique_ptr<Slot> slot) {
  slots_.reserve(std::bit_ceil(slots_.size() + 1));
  free_.reserve(slots_.capacity());
  unsettled_.reserve(slots_.capacity());
  context_.ring_bytes.device += slot->layout().device_bytes();
  context_.ring_bytes.pinned += slot->layout().pinned_bytes();
  context_.ring_bytes.limited += slot->layout().limited_bytes();
  free_.push_back(slot.get());
  slots_.push_back(std::move(slot));
}

Slot* SlotPool::take() {
  if (free_.empty()) return nullptr;
  auto best = free_.end() - 1;
  for (auto other = best;
       other != free_.begin() && (*best)->layout().steps < context_.memory_plan.slot.steps;) {
    if ((*--other)->layout().steps > (*best)->layout().steps) best = other;
  }
  Slot* const slot = *best;
  free_.erase(best);
  return slot;
}

void SlotPool::settle() {
  for (std::size_t i = unsettled_.size(); i-- > 0;) {
    if (!unsettled_[i]->settle()) continue;
    free_.push_back(unsettled_[i]);
    unsettled_.erase(unsettled_.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

bool SlotPool::may_grow() const {
  return context_.memory_plan.slot.limited_bytes() <= context_.bytes_left();
}

std::unique_ptr<Slot> SlotPool::make_another() const {
  // One batch holds a whole slot, so the new one is for about as many as the caller keeps of each.
  const MemoryPlan& plan = context_.memory_plan;
  std::int64_t held = 0;
  for (const auto& slot : slots_) held += slot->holders();
  const std::int64_t steps =
      std::max<std::int64_t>(2 * held / std::ssize(slots_), plan.slot.steps / 32);
  const SlotLayout layout =
      plan.slot.with_steps(std::clamp<std::int64_t>(steps, 1, plan.slot.steps));

  const std::size_t needed = context_.bytes_taken() + layout.limited_bytes();
  if (needed > plan.limit) {
    throw DeviceError(
        formatted("next: all {} ring slots are held by batches, and one more would take the loader "
                  "to {} bytes, past its limit of {}. Release batches, or raise {}.",
                  slots_.size(), needed, plan.limit, Option("memory")));
  }
  // Host memory is granted on paper, and the process killed when it is used.
  constexpr std::size_t kMargin = std::size_t{32} << 20;
  const std::size_t on_host =
      context_.backend->shares_host_memory() ? layout.limited_bytes() : layout.pinned_bytes();
  const std::size_t left = on_host > 0 ? context_.backend->host_memory_left() : SIZE_MAX;
  if (on_host + kMargin > left) {
    throw DeviceError(formatted(
        "next: all {} ring slots are held by batches, and the process may take only {} more "
        "of the host's memory. Release batches, or copy what you keep.",
        slots_.size(), readable_bytes(left)));
  }
  return std::make_unique<Slot>(context_, layout);
}

}  // namespace stoker
