#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "loader/tensor_owner.hpp"
#include "stoker/batch.hpp"

namespace stoker {

class Ring;
class Slot;

/// What a Batch points to. Each slot has one for each step, made in advance, so that delivering a
/// batch allocates nothing.
struct Lease final : TensorOwner {
  Lease(Slot& home, std::int32_t step_in_run);

  /// Delivers this step of the slot's run. The batch keeps `owner`, and so the slot, alive.
  [[nodiscard]] Batch grant(const std::shared_ptr<Ring>& owner);

  void prepare_copy() const override;

  Slot& slot;
  std::int32_t step;
  Ring* ring = nullptr;
  std::atomic<int> owners = 0;
  std::mutex mutex;  ///< For owners on several threads, as they add to what follows.
  std::vector<StreamView> other_streams;  ///< From Batch::use_on.
};

}  // namespace stoker
