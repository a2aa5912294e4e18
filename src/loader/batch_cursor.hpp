#pragma once

#include <memory>
#include <optional>

#include "loader/ring.hpp"
#include "loader/stall_timer.hpp"
#include "stoker/loader.hpp"

namespace stoker {

/// A Loader on any back end: it steps through the ring's runs, and keeps the position.
class BatchCursor {
 public:
  BatchCursor(const Dataset& data, const LoaderOptions& options,
              const std::shared_ptr<Backend>& backend);
  ~BatchCursor() { ring_->stop(); }
  BatchCursor(const BatchCursor&) = delete;
  BatchCursor& operator=(const BatchCursor&) = delete;

  [[nodiscard]] Batch next();

  /// The next batch, or nothing if it would be of another epoch.
  [[nodiscard]] std::optional<Batch> next_in(std::int64_t epoch);

  [[nodiscard]] Position position() const { return position_; }
  void seek(Position target);

  [[nodiscard]] Plan plan() const;
  [[nodiscard]] Stats stats() const;

 private:
  [[nodiscard]] const MemoryPlan& memory_plan() const { return ring_->context().memory_plan; }
  [[nodiscard]] bool is_sequential() const {
    return memory_plan().steps.epoch_size == kUnknownSize;
  }

  /// Makes `slot_` hold the step at `position_`. Returns false if the epoch ended there instead.
  [[nodiscard]] bool reach_step();
  void leave_step();
  void restart();

  std::shared_ptr<Ring> ring_;
  std::unique_ptr<StallTimer> stall_timer_;  // on a GPU
  Position position_;
  Slot* slot_ = nullptr;
  std::int32_t step_ = 0;
  bool started_ = false;  // the ring is preparing from `position_` on
  bool failed_ = false;   // the step at `position_` has thrown
  Stats stats_;
  std::optional<Clock::time_point> first_call_;
};

/// Completes measured times with the stage to blame and what to do about it.
Stats with_bottleneck(Stats stats, const Plan& plan, bool sequential_source);

}  // namespace stoker
