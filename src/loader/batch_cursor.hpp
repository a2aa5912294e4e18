#pragma once

#include <memory>
#include <optional>

#include "loader/ring.hpp"
#include "loader/row_sharing.hpp"
#include "loader/stall_timer.hpp"
#include "stoker/loader.hpp"

namespace stoker {

/// A Loader on any back end: it steps through the ring's runs, and keeps the position.
class BatchCursor {
 public:
  BatchCursor(const Dataset& data, const LoaderOptions& options,
              const std::shared_ptr<Backend>& backend);
  ~BatchCursor();
  BatchCursor(const BatchCursor&) = delete;
  BatchCursor& operator=(const BatchCursor&) = delete;

  [[nodiscard]] Batch next();

  /// The next batch, or nothing if it would be of another epoch.
  [[nodiscard]] std::optional<Batch> next_in(std::int64_t epoch);

  /// Whether `next` would now return or throw at once.
  [[nodiscard]] bool wait_until(Clock::time_point deadline);
  /// Of a stream, this waits until it is known whether the epoch goes on.
  [[nodiscard]] Position position();
  void seek(Position target);

  [[nodiscard]] const Steps& steps() const { return ring_->context().memory_plan.steps; }
  [[nodiscard]] const Schema& delivered() const { return ring_->context().assembler.delivered(); }
  [[nodiscard]] Plan plan() const;
  [[nodiscard]] Stats stats() const;
  [[nodiscard]] std::vector<RowError> bad_rows() const { return replaced_.list(); }

 private:
  enum class Reached { step, end_of_epoch, deadline };

  [[nodiscard]] bool is_sequential() const { return steps().epoch_size == kUnknownSize; }
  /// All that comes before a batch is handed out.
  [[nodiscard]] Reached prepare(Clock::time_point deadline);
  /// Makes `slot_` hold the step at `position_`.
  [[nodiscard]] Reached reach_step(Clock::time_point deadline = kNever);
  void leave_step();
  void restart();

  std::shared_ptr<Ring> ring_;
  Offer offer_;
  ReplacedRows replaced_;
  std::unique_ptr<StallTimer> stall_timer_;  // on a GPU
  Position position_;
  std::int64_t prepared_to_ = 0;  // the end of the latest run to have been reached, as a sample
  Slot* slot_ = nullptr;
  std::int32_t step_ = 0;
  bool started_ = false;              // the ring is preparing from `position_` on
  bool failed_ = false;               // the step at `position_` has thrown
  bool may_have_ended_ = false;       // a stream, at `position_`
  bool timing_ = false;               // the stall timer has begun
  std::exception_ptr pending_error_;  // that `wait_until` met, for `next` to throw
  Stats stats_;
  std::optional<Clock::time_point> first_call_;
};

}  // namespace stoker
