#pragma once

#include <memory>
#include <vector>

#include "loader/slot.hpp"

namespace stoker {

/// A ring's slots, and which of them are free. Threading: as the ring's lock allows.
class SlotPool {
 public:
  /// Allocates those of the plan. Throws OutOfMemory.
  explicit SlotPool(const LoaderContext& context);

  /// The largest free slot, or null.
  [[nodiscard]] Slot* take();
  /// One that is not `settled` is free only after `settle`. Never allocates.
  void put_back(Slot& slot, bool settled) { (settled ? free_ : unsettled_).push_back(&slot); }
  /// Tries again to order released slots after all their readers. Errors: DeviceError.
  void settle();

  /// Whether the limit has room for another slot.
  [[nodiscard]] bool may_grow() const;
  /// One more slot, for when batches hold all. It changes nothing, and so needs no lock.
  /// Throws DeviceError if that would pass the limit, or the memory that the process may take.
  [[nodiscard]] std::unique_ptr<Slot> make_another() const;
  void add(std::unique_ptr<Slot> slot);

 private:
  const LoaderContext& context_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::vector<Slot*> free_;  // the last one in is reused first, while it is in the cache
  std::vector<Slot*> unsettled_;
};

}  // namespace stoker
