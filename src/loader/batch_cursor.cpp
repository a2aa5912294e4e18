#include "loader/batch_cursor.hpp"

#include "loader/memory_plan.hpp"

namespace stoker {
namespace {

std::shared_ptr<Ring> build_ring(const Dataset& data, const LoaderOptions& options,
                                 const std::shared_ptr<Backend>& backend) {
  Requirements needs = requirements_of(data, options, *backend);
  while (true) {
    const MemoryPlan memory_plan = plan_memory(needs);
    try {
      return std::make_shared<Ring>(std::make_unique<LoaderContext>(backend, needs, memory_plan));
    } catch (const OutOfMemory&) {
      // Another process took the memory first, or not all that is free can be had.
      if (options.placement != Placement::automatic || memory_plan.resident_rows == 0) throw;
      needs.most_resident_rows = memory_plan.resident_rows / 2;
    }
  }
}

}  // namespace

BatchCursor::BatchCursor(const Dataset& data, const LoaderOptions& options,
                         const std::shared_ptr<Backend>& backend)
    : ring_(build_ring(data, options, backend)) {
  LoaderContext& context = ring_->context();
  if (!backend->is_host()) stall_timer_ = std::make_unique<StallTimer>(context);
  if (data.has_size()) {
    context.resident.fill(*context.assembler.checked(data), options);
    ring_->start(make_indexed_filler(data, context, options));
    restart();
  } else {
    // Reading waits for the first batch, so that a pipe can still seek.
    ring_->start(make_sequential_filler(data, context, options));
  }
}

Batch BatchCursor::next() {
  while (true) {
    if (std::optional<Batch> batch = next_in(position_.epoch)) return std::move(*batch);
  }
}

std::optional<Batch> BatchCursor::next_in(std::int64_t epoch) {
  if (position_.epoch != epoch) return std::nullopt;
  const LoaderContext& context = ring_->context();
  if (context.backend->is_capturing(context.stream)) {
    throw OptionError(
        "next: the loader's stream is capturing a graph. Take batches outside the capture, and "
        "use Tensor::copy_to to bring each to an address that the graph reads; or use a "
        "GraphLoader.");
  }
  if (!first_call_) first_call_ = Clock::now();
  if (failed_ && !is_sequential()) restart();  // the cause may have passed
  if (stall_timer_ && slot_ == nullptr) stall_timer_->begin();
  if (!reach_step()) return std::nullopt;
  if (stall_timer_) {
    stall_timer_->hand_over(*slot_);
  } else {
    slot_->hand_over();
  }
  if (const std::exception_ptr error = slot_->error_in(step_)) {
    failed_ = true;
    std::rethrow_exception(error);
  }
  Batch batch = slot_->lease(step_).grant(ring_);
  leave_step();
  ++stats_.batches;
  stats_.samples += batch.valid();
  stats_.seconds = std::chrono::duration<double>(Clock::now() - *first_call_).count();
  return batch;
}

bool BatchCursor::reach_step() {
  if (!started_) restart();
  if (slot_ != nullptr) return true;
  Slot& slot = ring_->front(stats_.reading_wait_seconds);
  if (slot.run().step_count == 0) {
    position_ = position_after(slot.run(), 0);
    ring_->pop();
    return false;
  }
  slot_ = &slot;
  step_ = 0;
  return true;
}

void BatchCursor::leave_step() {
  failed_ = false;
  position_ = position_after(slot_->run(), ++step_);
  if (step_ < slot_->run().step_count) return;
  slot_ = nullptr;
  ring_->pop();
}

void BatchCursor::restart() {
  slot_ = nullptr;
  failed_ = false;
  started_ = true;
  ring_->restart(position_);
}

void BatchCursor::seek(Position target) {
  const Steps& steps = memory_plan().steps;
  target = checked_position(steps, target);
  if (target == position_ && !failed_) return;

  const std::int64_t distance = target.sample - position_.sample;
  if (is_sequential() && started_ && target.epoch == position_.epoch && distance > 0 &&
      distance % steps.stride == 0) {
    // The rows in between may have been read already, and a pipe cannot give them again.
    while (position_ != target && position_.epoch == target.epoch && reach_step()) leave_step();
    return;
  }
  position_ = target;
  if (started_) restart();
}

Plan BatchCursor::plan() const { return ring_->context().plan(ring_->slot_count()); }

Stats BatchCursor::stats() const {
  Stats stats = stats_;
  if (stall_timer_) stall_timer_->report(stats);
  return with_bottleneck(stats, plan(), is_sequential());
}

}  // namespace stoker
