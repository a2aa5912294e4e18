#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "backends/assemble_job.hpp"
#include "core/fault.hpp"
#include "core/huge_pages.hpp"
#include "core/machine.hpp"
#include "stoker/device.hpp"
#include "stoker/error.hpp"

namespace stoker {

/// An allocation failed. Unlike other device errors, asking for less may succeed.
class OutOfMemory : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The sole owner of something that a back end made. Its release never throws, and never waits for
/// queued work. The back end must outlive it.
template <class T>
using Owned = std::unique_ptr<T, std::function<void(T*)>>;

struct Event;  // opaque

using Memory = Owned<std::byte>;
using Stream = Owned<CUstream_st>;

enum class MemoryKind { device, pinned };

struct MemoryInfo {
  std::size_t free = 0;
  std::size_t total = 0;
};

/// All that the pipeline sees of the hardware. Streams and events behave as CUDA's do.
/// Threading: every function may be called from any thread. Errors: DeviceError.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual Device device() const = 0;

  /// Whether the device is the host, so that rows need not travel and work is done when queued.
  [[nodiscard]] virtual bool is_host() const = 0;

  /// Whether the device's memory is the host's, as on Jetson. It then reads pinned rows in place.
  [[nodiscard]] virtual bool shares_host_memory() const = 0;

  [[nodiscard]] virtual MemoryInfo memory_info() = 0;
  /// What the process could still take of the host's memory.
  [[nodiscard]] virtual std::size_t host_memory_left() const { return host_memory_available(); }

  /// Uninitialised, aligned to 256 bytes. Throws OutOfMemory.
  [[nodiscard]] virtual Memory allocate(MemoryKind kind, std::size_t bytes) = 0;

  /// A stream that no other stream holds up.
  [[nodiscard]] virtual Stream make_stream() = 0;
  [[nodiscard]] virtual Owned<Event> make_event() = 0;

  /// An event that notes when its stream reaches it.
  [[nodiscard]] virtual Owned<Event> make_timed_event() = 0;

  /// Of two timed events; nothing if either is still to be reached.
  [[nodiscard]] virtual std::optional<double> seconds_between(Event* from, Event* to) = 0;

  /// Prepares a thread that will only ever work for this back end.
  virtual void adopt_thread() noexcept = 0;

  /// The stream to use for one that the caller names. Throws OptionError if it is another device's.
  [[nodiscard]] virtual StreamView accept(StreamView stream) = 0;

  [[nodiscard]] virtual bool is_capturing(StreamView stream) = 0;

  // These queue work and return.
  virtual void copy(void* to, const void* from, std::size_t bytes, StreamView stream) = 0;
  virtual void assemble(const AssembleJob& job, StreamView stream) = 0;
  virtual void record(Event* event, StreamView stream) = 0;
  virtual void wait(StreamView stream, Event* event) = 0;

  /// As `record`; but if `stream` is capturing, each launch of the graph records `event`.
  virtual void record_on_replay(Event* event, StreamView stream) { record(event, stream); }

  /// Blocks, without spinning, until what `event` last recorded is done.
  virtual void wait_on_host(Event* event) = 0;

  /// The same for all that is queued on `stream`.
  void finish(StreamView stream, Event* spare) {
    record(spare, stream);
    wait_on_host(spare);
  }
};

/// For a wait before memory is freed: one failed call is not reason enough to stop waiting.
template <class Wait>
void try_twice(const Wait& wait) noexcept {
  if (error_of(wait)) error_of(wait);
}
inline void drain(Backend& backend, StreamView stream, Event* spare) noexcept {
  try_twice([&] { backend.finish(stream, spare); });
}

std::unique_ptr<Backend> make_cpu_backend();
std::unique_ptr<Backend> make_cuda_backend(Device device);

/// There is no GPU or no driver, as opposed to one that does not work.
class NoGpu : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The number of visible GPUs. If none can be used, throws NoGpu or another DeviceError, with why.
int require_gpus();

/// Names the work done during its life for NVIDIA's profilers. Costs next to nothing without one.
class ProfilerRange {
 public:
  explicit ProfilerRange(const char* name);
  ~ProfilerRange();  // NOLINT(performance-trivially-destructible)
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
};

}  // namespace stoker
