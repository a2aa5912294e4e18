#include <cuda_runtime_api.h>
// A toolkit from conda has this in a package of its own.
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

#include "backends/backend.hpp"
#include "backends/cuda/assemble.hpp"
#include "backends/cuda/check.hpp"
#include "backends/cuda/device_scope.hpp"
#include "core/machine.hpp"

namespace stoker {
namespace {

cudaEvent_t native(Event* event) { return reinterpret_cast<cudaEvent_t>(event); }

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(Device device) : device_(device), context_(device.index()) {
    multiprocessors_ = attribute(cudaDevAttrMultiProcessorCount);
    integrated_ = attribute(cudaDevAttrIntegrated) != 0;
    call("cudaFuncGetAttributes", load_kernels);
  }

  Device device() const override { return device_; }
  bool is_host() const override { return false; }
  bool shares_host_memory() const override { return integrated_; }

  MemoryInfo memory_info() override {
    MemoryInfo info;
    call("cudaMemGetInfo", [&] { return cudaMemGetInfo(&info.free, &info.total); });
    // There CUDA counts the page cache as taken, and knows nothing of control groups.
    if (integrated_) info.free = std::min(info.total, host_memory_available());
    return info;
  }

  Memory allocate(MemoryKind kind, std::size_t bytes) override {
    const bool pinned = kind == MemoryKind::pinned;
    void* memory = nullptr;
    call(pinned ? "cudaHostAlloc" : "cudaMalloc", [&] {
      const cudaError_t status =
          pinned ? cudaHostAlloc(&memory, bytes, cudaHostAllocMapped) : cudaMalloc(&memory, bytes);
      if (status != cudaErrorMemoryAllocation) return status;
      succeeded(status);
      throw OutOfMemory(formatted("cannot allocate {} of {}{}. Lower {} or {}, or stream the data.",
                                  readable_bytes(bytes),
                                  pinned ? "pinned host memory for " : "memory on ", device_.name(),
                                  Option("batch_size"), Option("depth")));
    });
    return {static_cast<std::byte*>(memory), [this, pinned](std::byte* start) {
              release([&] { return pinned ? cudaFreeHost(start) : cudaFree(start); });
            }};
  }

  Stream make_stream() override {
    cudaStream_t stream = nullptr;
    call("cudaStreamCreateWithFlags",
         [&] { return cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking); });
    return {stream, [this](cudaStream_t old) { release([&] { return cudaStreamDestroy(old); }); }};
  }

  Owned<Event> make_event() override {
    return event_with(cudaEventDisableTiming | cudaEventBlockingSync);
  }

  Owned<Event> make_timed_event() override { return event_with(cudaEventDefault); }

  std::optional<double> seconds_between(Event* from, Event* to) override {
    std::optional<double> seconds;
    call("cudaEventElapsedTime", [&] {
      float milliseconds = 0;
      const cudaError_t status = cudaEventElapsedTime(&milliseconds, native(from), native(to));
      if (status == cudaSuccess) seconds = milliseconds / 1000.0;
      return status == cudaErrorNotReady ? cudaSuccess : status;
    });
    return seconds;
  }

  // If this fails, so will the thread's first real call, which can report it.
  void adopt_thread() noexcept override { succeeded(cudaSetDevice(device_.index())); }

  StreamView accept(StreamView stream) override {
    // The per-thread stream is a different one on each thread that releases a batch. All of them
    // keep order with the legacy stream.
    if (stream.get() == nullptr || stream.get() == cudaStreamLegacy ||
        stream.get() == cudaStreamPerThread) {
      return cudaStreamLegacy;
    }
#if CUDART_VERSION >= 13000  // 12.8 has the call, but also runs on drivers that lack it
    if (is_capturing(stream)) return stream;  // asking for its device would break the capture
    int owner = 0;
    call("cudaStreamGetDevice", [&] { return cudaStreamGetDevice(stream.get(), &owner); });
    if (owner != device_.index()) {
      throw option_error(
          "the stream belongs to cuda:{}, but the loader's device is {}. Create the stream while "
          "that device is current.",
          owner, device_.name());
    }
#endif
    return stream;
  }

  bool is_capturing(StreamView stream) override {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    call("cudaStreamIsCapturing", [&] {
      const cudaError_t status = cudaStreamIsCapturing(stream.get(), &capture);
      if (status != cudaErrorStreamCaptureImplicit) return status;
      succeeded(status);  // the legacy stream is out of bounds while a blocking stream captures
      capture = cudaStreamCaptureStatusActive;
      return cudaSuccess;
    });
    return capture != cudaStreamCaptureStatusNone;
  }

  void copy(void* to, const void* from, std::size_t bytes, StreamView stream) override {
    call("cudaMemcpyAsync",
         [&] { return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream.get()); });
  }

  void assemble(const AssembleJob& job, StreamView stream) override {
    call("cudaLaunchKernel", [&] { return launch_assemble(job, multiprocessors_, stream.get()); });
  }

  void record(Event* event, StreamView stream) override {
    call("cudaEventRecord", [&] { return cudaEventRecord(native(event), stream.get()); });
  }

  void record_on_replay(Event* event, StreamView stream) override {
    const unsigned flags = is_capturing(stream) ? cudaEventRecordExternal : cudaEventRecordDefault;
    call("cudaEventRecordWithFlags",
         [&] { return cudaEventRecordWithFlags(native(event), stream.get(), flags); });
  }

  void wait(StreamView stream, Event* event) override {
    call("cudaStreamWaitEvent", [&] { return cudaStreamWaitEvent(stream.get(), native(event)); });
  }

  void wait_on_host(Event* event) override {
    call("cudaEventSynchronize", [&] { return cudaEventSynchronize(native(event)); });
  }

 private:
  [[nodiscard]] int attribute(cudaDeviceAttr which) const {
    int value = 0;
    call("cudaDeviceGetAttribute",
         [&] { return cudaDeviceGetAttribute(&value, which, device_.index()); });
    return value;
  }

  Owned<Event> event_with(unsigned flags) {
    cudaEvent_t event = nullptr;
    call("cudaEventCreateWithFlags", [&] { return cudaEventCreateWithFlags(&event, flags); });
    return {reinterpret_cast<Event*>(event),
            [this](Event* old) { release([&] { return cudaEventDestroy(native(old)); }); }};
  }

  template <class Call>
  void call(const char* name, const Call& runtime_call) const {
    const DeviceScope scope(context_);
    check(runtime_call(), name, device_.index());
  }

  // Nobody is left to hear of a failure here, and freeing works from whichever device is current.
  template <class Call>
  void release(const Call& runtime_call) const noexcept {
    if (error_of([&] { call("a release", runtime_call); })) succeeded(runtime_call());
  }

  Device device_;
  PrimaryContext context_;
  int multiprocessors_ = 0;
  bool integrated_ = false;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(Device device) {
  return std::make_unique<CudaBackend>(device);
}

#ifdef NVTX_VERSION
ProfilerRange::ProfilerRange(const char* name) { nvtxRangePushA(name); }
ProfilerRange::~ProfilerRange() { nvtxRangePop(); }
#else
ProfilerRange::ProfilerRange(const char* /*name*/) {}
ProfilerRange::~ProfilerRange() = default;
#endif

}  // namespace stoker
