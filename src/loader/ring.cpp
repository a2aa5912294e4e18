#include "loader/ring.hpp"

#include <algorithm>
#include <system_error>

#include "core/text.hpp"

namespace stoker {
namespace {

template <class Work>
bool succeeds(Slot& slot, const Work& work) noexcept {
  try {
    work();
    return true;
  } catch (...) {
    slot.fail_all(std::current_exception());
    return false;
  }
}

double seconds_shared(Clock::time_point begin, Clock::time_point end, Clock::time_point other_begin,
                      Clock::time_point other_end) {
  const std::chrono::duration<double> shared =
      std::min(end, other_end) - std::max(begin, other_begin);
  return std::max(shared.count(), 0.0);
}

}  // namespace

Ring::Ring(std::unique_ptr<const Workshop> workshop) : workshop_(std::move(workshop)) {
  const Blueprint& blueprint = workshop_->blueprint;
  // With nobody to work in the meantime, preparing ahead would only push batches out of the cache.
  const bool on_demand = workshop_->backend->is_host() && blueprint.threads == 0;
  most_queued_ = on_demand ? 1 : blueprint.slot_count;
  queue_.reserve(most_queued_);
  for (int i = 0; i < blueprint.slot_count; ++i) add_slot();
}

void Ring::add_slot() {
  auto slot = std::make_unique<Slot>(*workshop_);
  const Lock lock(mutex_);
  slots_.push_back(std::move(slot));
  free_.reserve(slots_.capacity());  // so that releasing never allocates
  unsettled_.reserve(slots_.capacity());
  free_.push_back(slots_.back().get());
}

void Ring::start(std::unique_ptr<Feed> feed) {
  feed_ = std::move(feed);
  try {
    while (std::ssize(workers_) < workshop_->blueprint.threads) {
      workers_.emplace_back([this] { serve(); });
    }
  } catch (const std::system_error& error) {
    throw OptionError(str("Loader: cannot start worker ", workers_.size() + 1, ": ", error.what(),
                          ". Lower `threads`."));
  }
}

void Ring::stop() noexcept {
  discard_queue();
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  work_waiting_.notify_all();
  for (std::thread& worker : workers_) worker.join();
  workers_.clear();
  feed_.reset();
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

Slot& Ring::front(Stats& stats) {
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
    account(began, stats);
  }
  return *queue_.front().slot;
}

// Time in which the host was merely far ahead of the caller's own stream is no stall.
void Ring::account(Clock::time_point began, Stats& stats) const {
  const Clock::time_point now = Clock::now();
  double reading = std::chrono::duration<double>(now - began).count();
  for (const Task& task : std::span(queue_).first(workers_.empty() ? queue_.size() : 1)) {
    const Slot::Reclaiming& times = task.slot->reclaiming();
    stats.copying_wait_seconds += seconds_shared(began, now, times.caller_done, times.copy_done);
    reading -= seconds_shared(began, now, times.began, times.copy_done);
  }
  stats.reading_wait_seconds += std::max(reading, 0.0);
}

void Ring::grow(Lock& lock) {
  const std::size_t needed = device_bytes(slots_.size() + 1);
  if (needed > workshop_->blueprint.limit) {
    throw DeviceError(str("next: all ", slots_.size(), " ring slots are held by batches, and one ",
                          "more would take the loader to ", needed, " bytes, past its limit of ",
                          workshop_->blueprint.limit, ". Release batches, or raise `memory`."));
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
  const bool reusable = slot.take_back();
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
    const Run run = feed_->run_from(*cursor_);
    slot->begin(run);
    queue_.push_back({.slot = slot, .parts = feed_->parts_of(run)});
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
  ++busy_;
  lock.unlock();
  const bool filled = succeeds(slot, [&] {
    slot.reclaim();
    const ProfilerRange range("stoker read");
    feed_->fill(slot, part);
  });
  lock.lock();
  task().spoiled |= !filled;
  if (++task().finished == task().parts) {
    if (!task().spoiled) {
      lock.unlock();
      succeeds(slot, [&] { slot.submit(); });
      lock.lock();
    }
    task().ready = true;
    if (!cursor_) cursor_ = position_after(slot.run(), slot.run().step_count);
    schedule();
  }
  --busy_;
  if (task().ready || paused_) work_done_.notify_one();
}

void Ring::serve() {
  workshop_->backend->adopt_thread();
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
