#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "loader/feed.hpp"
#include "loader/slot.hpp"
#include "stoker/reports.hpp"

namespace stoker {

/// Keeps the coming runs in preparation, in as many slots as are free.
/// Ownership: the loader and its batches share the ring; the workers and the feed go with `stop`.
/// Threading: `release` may be called from any thread, the rest only by the consumer.
class Ring {
 public:
  /// Allocates the slots. Throws OutOfMemory.
  explicit Ring(std::unique_ptr<const Workshop> workshop);
  ~Ring() { stop(); }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;

  /// Starts the workers, which idle until `restart`.
  void start(std::unique_ptr<Feed> feed);
  void stop() noexcept;

  /// Discards what was prepared, and prepares from `position` on.
  void restart(Position position);

  /// Waits for the oldest run, and adds the wait to `stats`. Grows if every slot is held.
  [[nodiscard]] Slot& front(Stats& stats);

  /// Lets go of the oldest run.
  void pop();

  /// Drops one holder of `slot`. After the last, it is reused.
  void release(Slot& slot) noexcept;

  [[nodiscard]] const Workshop& workshop() const { return *workshop_; }
  [[nodiscard]] std::size_t slot_count() const { return slots_.size(); }

  [[nodiscard]] std::size_t device_bytes(std::size_t slots) const {
    return workshop_->blueprint.fixed_bytes + slots * workshop_->blueprint.slot.device_bytes();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Task {
    Slot* slot = nullptr;
    int parts = 0;
    int started = 0;
    int finished = 0;
    bool spoiled = false;
    bool ready = false;
  };

  void add_slot();
  void grow(Lock& lock);
  void schedule();
  [[nodiscard]] Task* next_task();
  void work(Lock& lock, Task& chosen);
  void serve();
  void discard_queue();
  void settle_slots();
  void account(Clock::time_point began, Stats& stats) const;

  std::unique_ptr<const Workshop> workshop_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::size_t most_queued_;
  std::unique_ptr<Feed> feed_;
  std::vector<std::thread> workers_;

  std::mutex mutex_;  // for what follows
  std::condition_variable work_waiting_;
  std::condition_variable work_done_;
  std::vector<Task> queue_;         // in order of delivery
  std::vector<Slot*> free_;         // the last one in is reused first, while it is in the cache
  std::vector<Slot*> unsettled_;    // released, but not yet ordered after all their readers
  std::optional<Position> cursor_;  // where the next run starts, if that is known
  int busy_ = 0;
  bool paused_ = false;
  bool stopping_ = false;
};

}  // namespace stoker
