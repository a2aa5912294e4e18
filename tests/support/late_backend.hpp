#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "backends/backend.hpp"

namespace stoker::test {

/// A device in host memory that runs queued work only when the host waits for it, and then no more
/// than streams and events demand. A missing wait shows as wrong bytes.
class LateBackend final : public Backend {
 public:
  /// Queues work of the caller's, as a kernel would be.
  void launch(StreamView stream, std::function<void()> work);
  void synchronize(StreamView stream);

  // Set these before use.
  std::size_t claimed_free = std::size_t{1} << 30;
  std::size_t really_free = std::size_t{1} << 30;
  int failing_call = 0;  ///< From 1. That call throws a DeviceError.

  // Read these while no loader is at work.
  int calls = 0;
  int live_objects = 0;
  std::size_t device_bytes = 0;
  std::size_t peak_device_bytes = 0;

  Device device() const override { return Device::cpu(); }
  bool is_host() const override { return false; }
  MemoryInfo memory_info() override { return {claimed_free, 2 * claimed_free}; }
  Memory allocate(MemoryKind kind, std::size_t bytes) override;
  Stream make_stream() override;
  Owned<Event> make_event() override;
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
  };
  struct Mark {
    Queue* queue = nullptr;
    std::size_t count = 0;
  };

  [[nodiscard]] Lock enter();
  [[nodiscard]] Queue& queue_of(StreamView stream);
  void forget_object();
  static void reach(Mark mark);

  std::mutex mutex_;
  std::deque<Queue> queues_{1};  // the first is the default stream
  std::deque<Mark> marks_;
};

}  // namespace stoker::test
