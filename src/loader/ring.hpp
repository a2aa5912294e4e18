#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "loader/slot.hpp"
#include "loader/slot_filler.hpp"

namespace stoker {

using Clock = std::chrono::steady_clock;

/// Keeps the coming runs in preparation, in as many slots as are free.
/// Ownership: the loader and its batches share the ring; the workers and the filler go with `stop`.
/// Threading: `release` may be called from any thread, the rest only by the consumer.
class Ring {
 public:
  /// Allocates the slots. Throws OutOfMemory.
  explicit Ring(std::unique_ptr<LoaderContext> context);
  ~Ring() { stop(); }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;

  /// Starts the workers, which idle until `restart`.
  void start(std::unique_ptr<SlotFiller> filler);
  void stop() noexcept;

  /// Discards what was prepared, and prepares from `position` on.
  void restart(Position position);

  /// Waits for the oldest run, and adds the wait to `waited_seconds`. Grows if every slot is held.
  /// If the device failed the run, throws that once, and tries again with the rows already read.
  [[nodiscard]] Slot& front(double& waited_seconds);

  /// Lets go of the oldest run.
  void pop();

  /// Drops one holder of `slot`. After the last, it is reused.
  void release(Slot& slot) noexcept;

  [[nodiscard]] LoaderContext& context() const { return *context_; }
  [[nodiscard]] std::size_t slot_count() const { return slots_.size(); }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Task {
    Slot* slot = nullptr;
    int parts = 0;
    int started = 0;
    int finished = 0;
    bool spoiled = false;
    bool filled = false;  // only submitting is left
    bool ready = false;
    std::exception_ptr device_error{};
  };

  void add_slot();
  void grow(Lock& lock);
  void schedule();
  [[nodiscard]] Task* next_task();
  void work(Lock& lock, Task& chosen);
  void serve();
  void discard_queue();
  void settle_slots();
  void retry(Task& task);

  std::unique_ptr<LoaderContext> context_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::size_t most_queued_;
  std::unique_ptr<SlotFiller> filler_;
  std::vector<std::jthread> workers_;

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
