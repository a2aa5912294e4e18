#include "loader/ring.hpp"

#include <algorithm>
#include <climits>
#include <system_error>

#include "core/messages.hpp"

namespace stoker {
namespace {

// How long a stream's whole batches wait for the rest of their run.
constexpr std::chrono::milliseconds kPatience(4);
// The most work in a run of a slow source, unless one step takes longer.
constexpr double kRunSeconds = 0.02;

double seconds_since(Clock::time_point began) {
  return std::chrono::duration<double>(Clock::now() - began).count();
}

}  // namespace

Ring::Ring(std::unique_ptr<LoaderContext> context)
    : context_(std::move(context)),
      is_stream_(context_->memory_plan.steps.epoch_size == kUnknownSize),
      slots_(*context_) {
  const MemoryPlan& memory_plan = context_->memory_plan;
  // With nobody to work in the meantime, preparing ahead would only push batches out of the cache,
  // or wait for a stream.
  const bool on_demand = memory_plan.threads == 0 && (context_->backend->is_host() || is_stream_);
  most_queued_ = on_demand ? 1 : memory_plan.slot_count;
  queue_.reserve(most_queued_);
}

void Ring::start(std::unique_ptr<SlotFiller> filler) {
  filler_ = std::move(filler);
  // A stream's reader starts its other threads itself.
  const int count = std::min(context_->memory_plan.threads, is_stream_ ? 1 : INT_MAX);
  try {
    while (std::ssize(workers_) < count) workers_.emplace_back([this] { serve(); });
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
  if (filler_) filler_->interrupt();
  workers_.clear();
  filler_.reset();
}

void Ring::restart(Position position) {
  discard_queue();
  const Lock lock(mutex_);
  cursor_ = position;
  steps_since_restart_ = 0;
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

Slot* Ring::front(Clock::time_point deadline, double& waited_seconds) {
  Lock lock(mutex_);
  slots_.settle();
  schedule();
  if (workers_.empty() || queue_.empty() || !queue_.front().ready) {
    const ProfilerRange range("stoker wait");
    const Clock::time_point began = Clock::now();
    require_a_task(lock);
    const bool ready = wait_for_front(lock, deadline);
    waited_seconds += seconds_since(began);
    if (!ready) return nullptr;
  }
  if (const std::exception_ptr error = queue_.front().device_error) {
    retry(queue_.front());
    std::rethrow_exception(error);
  }
  return queue_.front().slot;
}

bool Ring::wait_for_front(Lock& lock, Clock::time_point deadline) {
  const auto wait_until = [&](Clock::time_point end) {
    const auto ready = [&] { return queue_.front().ready; };
    if (end == kNever) work_done_.wait(lock, ready);
    return ready() || work_done_.wait_until(lock, end, ready);
  };
  if (workers_.empty()) {
    while (Task* task = next_task()) work(lock, *task);
  } else if (context_->memory_plan.caller_helps) {
    while (!queue_.front().ready && (deadline == kNever || Clock::now() < deadline)) {
      Task* const task = next_task();
      if (task == nullptr) break;
      work(lock, *task);
    }
  } else if (is_stream_ && !wait_until(std::min(deadline, Clock::now() + kPatience))) {
    Task& task = queue_.front();
    if (task.finished < task.parts) end_after(lock, task, std::max(task.started, 1));
  }
  return wait_until(deadline);
}

bool Ring::has_ended() {
  Lock lock(mutex_);
  require_a_task(lock);
  const auto known = [&] {
    const Task& task = queue_.front();
    return task.ready || task.started > 0 ||
           known_step_ == Position{task.slot->run().epoch, task.slot->run().start};
  };
  if (workers_.empty() && !known()) work(lock, queue_.front());
  awaits_step_ = true;
  work_done_.wait(lock, known);
  awaits_step_ = false;
  return queue_.front().ready && queue_.front().slot->run().step_count == 0;
}

void Ring::require_a_task(Lock& lock) {
  if (!queue_.empty()) return;
  lock.unlock();
  std::unique_ptr<Slot> slot = slots_.make_another();
  lock.lock();
  slots_.add(std::move(slot));
  schedule();
}

// A pipe cannot give its rows again, so those that were read are kept.
void Ring::retry(Task& task) {
  if (!task.filled) task.slot->begin(task.slot->run());
  task = {.slot = task.slot,
          .number = tasks_++,
          .parts = task.filled ? 1 : filler_->parts_of(task.slot->run()),
          .filled = task.filled};
  work_waiting_.notify_all();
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
  bool settled = false;
  error_of([&] { settled = slot.settle(); });  // `front` reports a failure that happens again
  const Lock lock(mutex_);
  slots_.put_back(slot, settled);
  schedule();
}

void Ring::schedule() {
  while (!paused_ && cursor_ && queue_.size() < most_queued_) {
    Slot* const slot = slots_.take();
    if (slot == nullptr) return;
    const Run run = filler_->run_from(*cursor_, steps_for(*slot));
    slot->begin(run);
    queue_.push_back({.slot = slot,
                      .number = tasks_++,
                      .steps_before = std::min(steps_since_restart_, run.start / run.steps.stride),
                      .parts = filler_->parts_of(run)});
    steps_since_restart_ += run.step_count;
    cursor_.reset();
    if (!is_stream_) cursor_ = position_after(run, run.step_count);
    work_waiting_.notify_all();
  }
}

// A run is a quarter of what came before it, so the first batch is soon there and a seek discards
// less than was delivered. Short runs take more slots for the batches that the caller holds.
std::int64_t Ring::steps_for(const Slot& slot) const {
  const std::int64_t most = slot.layout().steps;
  if (!context_->memory_plan.slow_start || !slots_.may_grow()) return most;
  const double quick =
      std::min(kRunSeconds / std::max(seconds_a_step_, 1e-9), static_cast<double>(most));
  return std::max<std::int64_t>(
      std::min(steps_since_restart_ / 4, static_cast<std::int64_t>(quick)), 1);
}

Ring::Task* Ring::next_task() {
  const auto found =
      std::ranges::find_if(queue_, [](const Task& task) { return task.started < task.parts; });
  return paused_ || found == queue_.end() ? nullptr : &*found;
}

// The queue shifts while the lock is not held.
Ring::Task* Ring::find_task(std::int64_t number) {
  const auto found = std::ranges::find(queue_, number, &Task::number);
  return found == queue_.end() ? nullptr : &*found;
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

void Ring::work(Lock& lock, Task& chosen) {
  const std::int64_t number = chosen.number;
  if (is_stream_ && !chosen.filled && !read_step(lock, number)) return;
  fill_part(lock, number);
  if (const Task& task = *find_task(number); task.finished == task.parts) complete(lock, number);
  if (paused_) work_done_.notify_one();
}

// Returns whether the task's next step can be filled. Meanwhile the consumer may have ended the
// task, or discarded it. A first call only learns whether there is such a step.
bool Ring::read_step(Lock& lock, std::int64_t number) {
  Task* task = find_task(number);
  const Position start{task->slot->run().epoch, task->slot->run().start_of(task->started)};
  const bool whole = known_step_ == start;
  std::int64_t size = kUnknownSize;
  lock.unlock();
  const std::exception_ptr error = error_of([&] {
    const ProfilerRange range("stoker read");
    size = filler_->read_up_to(start, whole);
  });
  lock.lock();
  Steps steps = context_->memory_plan.steps;
  steps.epoch_size = size;
  const bool exists = !error && steps.exists(start.sample);
  if (exists && !whole) {
    known_step_ = start;
    if (awaits_step_) work_done_.notify_one();
    return false;
  }
  task = find_task(number);
  if (paused_ || task == nullptr || task->started == task->parts) return false;

  task->slot->run().steps = steps;
  if (error && task->started == 0) {
    task->slot->fail_all(error);
    task->spoiled = true;
    task->started = task->finished = 1;
  }
  // After some steps, the next run will meet the error again.
  if (!exists) end_after(lock, *task, task->started);
  return exists;
}

void Ring::fill_part(Lock& lock, std::int64_t number) {
  Task* task = find_task(number);
  const Part part{task->started++, task->steps_before, paused_};
  if (!task->filled) {
    Slot& slot = *task->slot;
    const bool timed = context_->memory_plan.slow_start;
    ++busy_;
    lock.unlock();
    const std::exception_ptr device_error = error_of([&] { slot.reclaim(); });
    const Clock::time_point began = timed ? Clock::now() : kNever;
    const std::exception_ptr read_error = device_error ? nullptr : error_of([&] {
      const ProfilerRange range("stoker read");
      filler_->fill(slot, part);
    });
    if (read_error) slot.fail_all(read_error);
    const double seconds = timed ? seconds_since(began) : 0;
    lock.lock();
    --busy_;
    task = find_task(number);
    task->seconds += seconds;
    task->spoiled |= read_error != nullptr;
    if (device_error) task->device_error = device_error;
    if (device_error && is_stream_) task->parts = task->started;
  }
  ++task->finished;
}

// Cuts a stream's run short.
void Ring::end_after(Lock& lock, Task& task, int steps) {
  task.parts = steps;
  if (task.finished == task.parts) complete(lock, task.number);
}

void Ring::complete(Lock& lock, std::int64_t number) {
  Task* task = find_task(number);
  Slot& slot = *task->slot;
  if (is_stream_ && !task->filled && !task->device_error) slot.run().step_count = task->parts;
  if (task->seconds > 0) seconds_a_step_ = task->seconds / slot.run().step_count;
  task->filled = !task->device_error;
  if (task->filled && !task->spoiled && !paused_) {
    ++busy_;
    lock.unlock();
    const std::exception_ptr error = error_of([&] { slot.submit(); });
    lock.lock();
    --busy_;
    task = find_task(number);
    task->device_error = error;
  }
  task->ready = true;
  // A stream goes no further until this run is safe.
  if (!cursor_ && !task->device_error) cursor_ = position_after(slot.run(), slot.run().step_count);
  schedule();
  work_done_.notify_one();
}

}  // namespace stoker
