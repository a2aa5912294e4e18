#include "loader/batch_cursor.hpp"

#include <utility>

#include "core/messages.hpp"
#include "loader/bottleneck.hpp"
#include "loader/memory_plan.hpp"

namespace stoker {
namespace {

std::shared_ptr<Ring> build_ring(Requirements& needs, const std::shared_ptr<Backend>& backend) {
  while (true) {
    const MemoryPlan memory_plan = plan_memory(needs);
    try {
      return std::make_shared<Ring>(std::make_unique<LoaderContext>(backend, needs, memory_plan));
    } catch (const OutOfMemory&) {
      // Another process took the memory first, or not all that is free can be had.
      if (needs.options.placement != Placement::automatic || memory_plan.resident_rows == 0) throw;
      needs.most_resident_rows = memory_plan.resident_rows / 2;
    }
  }
}

}  // namespace

BatchCursor::BatchCursor(const Dataset& data, const LoaderOptions& options,
                         const std::shared_ptr<Backend>& backend)
    : replaced_(options.max_bad_rows) {
  const RowSharing sharing(data, options);
  Requirements needs = requirements_of(data, options, *backend);
  needs.shared_rows = sharing.on_offer();
  ring_ = build_ring(needs, backend);
  LoaderContext& context = ring_->context();
  if (!backend->is_host()) stall_timer_ = std::make_unique<StallTimer>(context);
  if (data.has_size()) {
    context.resident.fill(needs);
    offer_ = sharing.offer(context.resident);
    ring_->start(make_indexed_filler(needs.data, context, options));
    restart();
  } else {
    // Reading waits for the first batch, so that a pipe can still seek.
    ring_->start(make_sequential_filler(needs.data, context, options));
  }
}

BatchCursor::~BatchCursor() {
  if (ring_->context().process.in_child()) {
    abandon(std::move(stall_timer_));
    abandon(std::move(ring_));
  } else {
    ring_->stop();
  }
}

Batch BatchCursor::next() {
  while (true) {
    if (std::optional<Batch> batch = next_in(position_.epoch)) return std::move(*batch);
  }
}

std::optional<Batch> BatchCursor::next_in(std::int64_t epoch) {
  ring_->context().process.require_parent("next");
  if (position_.epoch != epoch) return std::nullopt;
  if (pending_error_) std::rethrow_exception(std::exchange(pending_error_, nullptr));
  if (prepare(kNever) != Reached::step) return std::nullopt;
  if (const std::exception_ptr error = slot_->error_in(step_)) {
    failed_ = true;
    std::rethrow_exception(error);
  }
  if (const auto replaced = slot_->replacements_in(step_); !replaced.empty()) {
    replaced_.admit(replaced);
  }
  Batch batch = slot_->lease(step_).grant(ring_);
  leave_step();
  ++stats_.batches;
  stats_.samples += batch.valid();
  stats_.seconds = std::chrono::duration<double>(Clock::now() - *first_call_).count();
  return batch;
}

bool BatchCursor::wait_until(Clock::time_point deadline) {
  const LoaderContext& context = ring_->context();
  context.process.require_parent("wait_for");
  Reached reached = Reached::end_of_epoch;
  while (!pending_error_ && reached == Reached::end_of_epoch) {
    pending_error_ = error_of([&] {
      // `next` would refuse a capture, but by then it may be over.
      reached = context.backend->is_capturing(context.stream) ? Reached::step : prepare(deadline);
    });
  }
  return pending_error_ || reached == Reached::step;
}

BatchCursor::Reached BatchCursor::prepare(Clock::time_point deadline) {
  const LoaderContext& context = ring_->context();
  if (context.backend->is_capturing(context.stream)) {
    throw option_error(
        "next: the loader's stream is capturing a graph. Take batches outside the capture, and "
        "use {} to bring each to an address that the graph reads; or in C++ use a GraphLoader.",
        Option("Tensor::copy_to"));
  }
  if (!first_call_) first_call_ = Clock::now();
  if (failed_ && !is_sequential()) restart();  // the cause may have passed

  if (stall_timer_ && slot_ == nullptr && !timing_) stall_timer_->begin();
  timing_ = false;
  const Reached reached = reach_step(deadline);
  timing_ = reached == Reached::deadline;
  if (reached != Reached::step) return reached;
  if (stall_timer_) {
    stall_timer_->hand_over(*slot_);
  } else {
    slot_->hand_over();
  }
  return reached;
}

BatchCursor::Reached BatchCursor::reach_step(Clock::time_point deadline) {
  if (!started_) restart();
  while (slot_ == nullptr) {
    Slot* const slot = ring_->front(deadline, stats_.reading_wait_seconds);
    if (slot == nullptr) return Reached::deadline;
    may_have_ended_ = false;
    const Run& run = slot->run();
    if (run.step_count == 0) {
      position_ = position_after(run, 0);
      ring_->pop();
      return Reached::end_of_epoch;
    }
    prepared_to_ = run.start_of(run.step_count);
    if (position_.sample >= prepared_to_) {
      ring_->pop();  // a seek has gone past it
      continue;
    }
    slot_ = slot;
    step_ = static_cast<std::int32_t>((position_.sample - run.start) / run.steps.stride);
  }
  return Reached::step;
}

void BatchCursor::leave_step() {
  failed_ = false;
  position_ = position_after(slot_->run(), ++step_);
  if (step_ < slot_->run().step_count) return;
  may_have_ended_ = slot_->run().steps.epoch_size == kUnknownSize;
  prepared_to_ = position_.sample;
  slot_ = nullptr;
  ring_->pop();
}

void BatchCursor::restart() {
  slot_ = nullptr;
  failed_ = false;
  may_have_ended_ = false;
  started_ = true;
  prepared_to_ = position_.sample;
  ring_->restart(position_);
}

Position BatchCursor::position() {
  ring_->context().process.require_parent("position");
  if (may_have_ended_) {
    // If the ring cannot grow, `next` will say so.
    error_of([&] {
      if (ring_->has_ended()) static_cast<void>(reach_step());
      may_have_ended_ = false;
    });
  }
  return position_;
}

void BatchCursor::seek(Position target) {
  // Passing over this many steps costs less than preparing again what follows them.
  constexpr std::int64_t kFewSteps = 4;
  ring_->context().process.require_parent("seek");
  const std::int64_t stride = steps().stride;
  target = checked_position(steps(), target);
  if (target == Position{position_.epoch + 1, 0}) static_cast<void>(position());
  if (target == position_ && !failed_) return;
  pending_error_ = nullptr;

  const std::int64_t distance = target.sample - position_.sample;
  const bool further_on =
      started_ && target.epoch == position_.epoch && distance > 0 && distance % stride == 0;
  if (further_on && is_sequential()) {
    // The rows in between may have been read already, and a pipe cannot give them again.
    while (position_ != target && position_.epoch == target.epoch &&
           reach_step() == Reached::step) {
      leave_step();
    }
  } else if (further_on && (target.sample - prepared_to_) / stride <= kFewSteps) {
    while (slot_ != nullptr && position_ != target) leave_step();
    position_ = target;
  } else {
    position_ = target;
    if (started_) restart();
  }
}

Plan BatchCursor::plan() const {
  const LoaderContext& context = ring_->context();
  return context.plan(context.ring_bytes.device, context.ring_bytes.pinned);
}

Stats BatchCursor::stats() const {
  Stats stats = stats_;
  if (stall_timer_) stall_timer_->report(stats);
  return with_bottleneck(stats, plan(), is_sequential());
}

}  // namespace stoker
