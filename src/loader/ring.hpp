#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "loader/slot_filler.hpp"
#include "loader/slot_pool.hpp"

namespace stoker {

using Clock = std::chrono::steady_clock;
inline constexpr Clock::time_point kNever = Clock::time_point::max();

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

  /// Waits for the oldest run, and adds the wait to `waited_seconds`. Null if `deadline` passes
  /// first. Grows if every slot is held. If the device failed the run, throws that once, and tries
  /// again with the rows already read.
  [[nodiscard]] Slot* front(Clock::time_point deadline, double& waited_seconds);
  /// Of a stream: whether it ends where the oldest run starts. Waits only until that is known.
  [[nodiscard]] bool has_ended();
  /// Lets go of the oldest run.
  void pop();
  /// Drops one holder of `slot`. After the last, it is reused.
  void release(Slot& slot) noexcept;

  [[nodiscard]] LoaderContext& context() const { return *context_; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Task {
    Slot* slot = nullptr;
    std::int64_t number = 0;  // no other has it
    std::int64_t steps_before = 0;
    int parts = 0;
    int started = 0;
    int finished = 0;
    double seconds = 0;  // of work, over its parts
    bool spoiled = false;
    bool filled = false;  // only submitting is left
    bool ready = false;
    std::exception_ptr device_error{};
  };

  void require_a_task(Lock& lock);
  [[nodiscard]] bool wait_for_front(Lock& lock, Clock::time_point deadline);
  void retry(Task& task);
  void discard_queue();

  void schedule();
  [[nodiscard]] std::int64_t steps_for(const Slot& slot) const;
  [[nodiscard]] Task* next_task();
  [[nodiscard]] Task* find_task(std::int64_t number);

  void serve();
  void work(Lock& lock, Task& chosen);
  [[nodiscard]] bool read_step(Lock& lock, std::int64_t number);
  void fill_part(Lock& lock, std::int64_t number);
  void end_after(Lock& lock, Task& task, int steps);
  void complete(Lock& lock, std::int64_t number);

  std::unique_ptr<LoaderContext> context_;
  const bool is_stream_;
  std::size_t most_queued_;
  SlotPool slots_;
  std::unique_ptr<SlotFiller> filler_;
  std::vector<std::jthread> workers_;

  std::mutex mutex_;  // for what follows, and the pool
  std::condition_variable work_waiting_;
  std::condition_variable work_done_;
  std::vector<Task> queue_;             // in order of delivery
  std::optional<Position> cursor_;      // where the next run starts, if that is known
  std::optional<Position> known_step_;  // the latest that a stream was seen to reach
  std::int64_t tasks_ = 0;
  std::int64_t steps_since_restart_ = 0;
  double seconds_a_step_ = 0;  // in the latest run
  int busy_ = 0;               // threads that are using a slot
  std::atomic<bool> paused_ = false;
  bool awaits_step_ = false;  // the consumer, in `has_ended`
  bool stopping_ = false;
};

}  // namespace stoker
