#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "backends/backend.hpp"

namespace stoker::test {

/// A device in host memory that runs queued work only when the host waits for it, and then no more
/// than streams and events demand. A missing wait shows as wrong bytes. Its clock is imaginary,
/// and moves only by the seconds given here.
class LateBackend final : public Backend {
 public:
  /// Queues work of the caller's, as a kernel would be.
  void launch(StreamView stream, std::function<void()> work, double seconds = 0);
  void synchronize(StreamView stream);
  void spend_on_host(double seconds);

  // Set these before use.
  std::size_t claimed_free = std::size_t{1} << 30;
  std::size_t really_free = std::size_t{1} << 30;
  std::size_t free_on_host = std::size_t{1} << 30;
  int failing_call = 0;  ///< From 1. That call throws a DeviceError.
  bool integrated = false;
  double copy_seconds = 0;
  double kernel_seconds = 0;
  double launch_seconds = 0;  ///< That the host spends on queueing a kernel.

  // Read these while no loader is at work.
  int calls = 0;
  int live_objects = 0;
  std::size_t device_bytes = 0;
  std::size_t peak_device_bytes = 0;
  int copies = 0;
  double latest_copy_start = 0;

  Device device() const override { return Device::cpu(); }
  bool is_host() const override { return false; }
  bool shares_host_memory() const override { return integrated; }
  MemoryInfo memory_info() override { return {claimed_free, 2 * claimed_free}; }
  std::size_t host_memory_left() const override { return free_on_host; }
  Memory allocate(MemoryKind kind, std::size_t bytes) override;
  Stream make_stream() override;
  Owned<Event> make_event() override;
  Owned<Event> make_timed_event() override { return make_event(); }
  std::optional<double> seconds_between(Event* from, Event* to) override;
  void adopt_thread() noexcept override {}
  StreamView accept(StreamView stream) override { return stream; }
  bool is_capturing(StreamView /*stream*/) override { return false; }
  void copy(void* to, const void* from, std::size_t bytes, StreamView stream) override;
  void assemble(const AssembleJob& job, StreamView stream) override;
  void record(Event* event, StreamView stream) override;
  void wait(StreamView stream, Event* event) override;
  void wait_on_host(Event* event) override;

 private:
  using Lock = std::unique_lock<std::mutex>;
  struct Queue {
    std::vector<std::function<void()>> work;
    std::size_t done = 0;
    double busy_until = 0;
  };
  struct Mark {
    Queue* queue = nullptr;
    std::size_t count = 0;
    double time = 0;
  };

  [[nodiscard]] Lock enter();
  [[nodiscard]] Queue& queue_of(StreamView stream);
  void push(StreamView stream, std::function<void()> work, double seconds);
  [[nodiscard]] Mark end_of(StreamView stream);
  void wait_until(Mark mark);
  void forget_object();
  static void reach(Mark mark);

  std::mutex mutex_;
  std::deque<Queue> queues_{1};  // the first is the default stream
  std::deque<Mark> marks_;
  double host_time_ = 0;
};

}  // namespace stoker::test
