#include "loader/ring.hpp"

#include <algorithm>
#include <system_error>

#include "core/messages.hpp"

namespace stoker {

Ring::Ring(std::unique_ptr<LoaderContext> context) : context_(std::move(context)) {
  const MemoryPlan& memory_plan = context_->memory_plan;
  // With nobody to work in the meantime, preparing ahead would only push batches out of the cache.
  const bool on_demand = context_->backend->is_host() && memory_plan.threads == 0;
  most_queued_ = on_demand ? 1 : memory_plan.slot_count;
  queue_.reserve(most_queued_);
  for (int i = 0; i < memory_plan.slot_count; ++i) add_slot();
}

void Ring::add_slot() {
  auto slot = std::make_unique<Slot>(*context_);
  const Lock lock(mutex_);
  slots_.push_back(std::move(slot));
  free_.reserve(slots_.capacity());  // so that releasing never allocates
  unsettled_.reserve(slots_.capacity());
  free_.push_back(slots_.back().get());
}

void Ring::start(std::unique_ptr<SlotFiller> filler) {
  filler_ = std::move(filler);
  try {
    while (std::ssize(workers_) < context_->memory_plan.threads) {
      workers_.emplace_back([this] { serve(); });
    }
  } catch (const std::system_error& error) {
    throw option_error("Loader: cannot start worker {}: {}. Lower {}.", workers_.size() + 1,
                       error.what(), Option("threads"));
  }
}

void Ring::stop() noexcept {
  discard_queue();
  Lock lock(mutex_);
  stopping_ = true;
  lock.unlock();
  work_waiting_.notify_all();
  workers_.clear();
  filler_.reset();
}

void Ring::restart(Position position) {
  discard_queue();
  const Lock lock(mutex_);
  cursor_ = position;
  paused_ = false;
  schedule();
}

void Ring::discard_queue() {
  Lock lock(mutex_);
  paused_ = true;
  work_done_.wait(lock, [&] { return busy_ == 0; });
  while (!queue_.empty()) {
    lock.unlock();
    pop();
    lock.lock();
  }
}

Slot& Ring::front(double& waited_seconds) {
  Lock lock(mutex_);
  settle_slots();
  if (workers_.empty() || queue_.empty() || !queue_.front().ready) {
    const ProfilerRange range("stoker wait");
    const Clock::time_point began = Clock::now();
    if (queue_.empty()) grow(lock);
    if (workers_.empty()) {
      while (Task* task = next_task()) work(lock, *task);
    }
    work_done_.wait(lock, [&] { return queue_.front().ready; });
    waited_seconds += std::chrono::duration<double>(Clock::now() - began).count();
  }
  if (const std::exception_ptr error = queue_.front().device_error) {
    retry(queue_.front());
    std::rethrow_exception(error);
  }
  return *queue_.front().slot;
}

// A pipe cannot give its rows again, so those that were read are kept.
void Ring::retry(Task& task) {
  if (!task.filled) task.slot->begin(task.slot->run());
  task = {.slot = task.slot, .parts = task.filled ? 1 : task.parts, .filled = task.filled};
  work_waiting_.notify_all();
}

void Ring::grow(Lock& lock) {
  const std::size_t needed = context_->memory_plan.fixed_bytes +
                             (slots_.size() + 1) * context_->memory_plan.slot.limited_bytes();
  if (needed > context_->memory_plan.limit) {
    throw DeviceError(
        formatted("next: all {} ring slots are held by batches, and one more would take the loader "
                  "to {} bytes, past its limit of {}. Release batches, or raise {}.",
                  slots_.size(), needed, context_->memory_plan.limit, Option("memory")));
  }
  lock.unlock();
  add_slot();
  lock.lock();
  schedule();
}

void Ring::pop() {
  Lock lock(mutex_);
  Slot& slot = *queue_.front().slot;
  queue_.erase(queue_.begin());
  lock.unlock();
  release(slot);
}

void Ring::release(Slot& slot) noexcept {
  if (!slot.drop_holder()) return;
  bool reusable = false;
  error_of([&] { reusable = slot.settle(); });  // `front` reports a failure that happens again
  const Lock lock(mutex_);
  (reusable ? free_ : unsettled_).push_back(&slot);
  schedule();
}

void Ring::settle_slots() {
  for (std::size_t i = unsettled_.size(); i-- > 0;) {
    if (!unsettled_[i]->settle()) continue;
    free_.push_back(unsettled_[i]);
    unsettled_.erase(unsettled_.begin() + static_cast<std::ptrdiff_t>(i));
  }
  schedule();
}

void Ring::schedule() {
  while (!paused_ && cursor_ && !free_.empty() && queue_.size() < most_queued_) {
    Slot* slot = free_.back();
    free_.pop_back();
    const Run run = filler_->run_from(*cursor_);
    slot->begin(run);
    queue_.push_back({.slot = slot, .parts = filler_->parts_of(run)});
    cursor_.reset();
    if (run.steps.epoch_size != kUnknownSize) cursor_ = position_after(run, run.step_count);
    work_waiting_.notify_all();
  }
}

Ring::Task* Ring::next_task() {
  const auto found =
      std::ranges::find_if(queue_, [](const Task& task) { return task.started < task.parts; });
  return paused_ || found == queue_.end() ? nullptr : &*found;
}

void Ring::work(Lock& lock, Task& chosen) {
  Slot& slot = *chosen.slot;
  const int part = chosen.started++;
  // The queue shifts while the lock is not held.
  const auto task = [&]() -> Task& { return *std::ranges::find(queue_, &slot, &Task::slot); };
  const bool fills = !chosen.filled;
  ++busy_;
  if (fills) {
    lock.unlock();
    const std::exception_ptr device_error = error_of([&] { slot.reclaim(); });
    const std::exception_ptr read_error = device_error ? nullptr : error_of([&] {
      const ProfilerRange range("stoker read");
      filler_->fill(slot, part);
    });
    if (read_error) slot.fail_all(read_error);
    lock.lock();
    task().spoiled |= read_error != nullptr;
    if (device_error) task().device_error = device_error;
  }
  if (++task().finished == task().parts) {
    task().filled = !task().device_error;
    if (task().filled && !task().spoiled) {
      lock.unlock();
      const std::exception_ptr error = error_of([&] { slot.submit(); });
      lock.lock();
      task().device_error = error;
    }
    task().ready = true;
    // A sequential source goes no further until this run is safe.
    if (!cursor_ && !task().device_error) {
      cursor_ = position_after(slot.run(), slot.run().step_count);
    }
    schedule();
  }
  --busy_;
  if (task().ready || paused_) work_done_.notify_one();
}

void Ring::serve() {
  context_->backend->adopt_thread();
  Lock lock(mutex_);
  while (!stopping_) {
    if (Task* task = next_task()) {
      work(lock, *task);
    } else {
      work_waiting_.wait(lock);
    }
  }
}

}  // namespace stoker
