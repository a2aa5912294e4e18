#pragma once

#include <cuda_runtime_api.h>

#include "backends/cuda/check.hpp"
#include "backends/cuda/shared_library.hpp"

namespace stoker {

/// A GPU's primary context. As with the runtime's own hold on it, that lasts until exit.
///
/// Threads enter it through the driver. cudaSetDevice would create a context on the way back: a
/// thread that never used CUDA is nominally on GPU 0, and that takes hundreds of megabytes there.
class PrimaryContext {
 public:
  /// The runtime must have been used already, so that it has loaded the driver.
  explicit PrimaryContext(int index) : index_(index) {
    int device = 0;
    check_driver(driver_.call("cuDeviceGet", &device, index), "cuDeviceGet");
    check_driver(driver_.call("cuDevicePrimaryCtxRetain", &handle_, device),
                 "cuDevicePrimaryCtxRetain");
  }

  /// Makes it the thread's context. Returns the one before, which may be none, or the caller's own
  /// on the same GPU.
  [[nodiscard]] void* enter() const {
    void* previous = nullptr;
    check_driver(get_current_(&previous), "cuCtxGetCurrent");
    if (previous != handle_) check_driver(set_current_(handle_), "cuCtxSetCurrent");
    return previous;
  }

  void leave(void* previous) const noexcept {
    if (previous != handle_) set_current_(previous);
  }

 private:
  // The driver numbers its errors as the runtime does.
  void check_driver(int status, const char* call) const {
    if (status == 0) return;
    throw_failure(status > 0 ? static_cast<cudaError_t>(status) : cudaErrorInsufficientDriver, call,
                  index_);
  }

  SharedLibrary driver_{"libcuda.so.1", RTLD_NOLOAD};
  SharedLibrary::Function<void**> get_current_ = driver_.find<void**>("cuCtxGetCurrent");
  SharedLibrary::Function<void*> set_current_ = driver_.find<void*>("cuCtxSetCurrent");
  int index_;
  void* handle_ = nullptr;
};

/// Makes a context current for a few calls, and exempts them from any other thread's graph capture,
/// which they would otherwise ruin. Leaves the thread as it found it.
class DeviceScope {
 public:
  explicit DeviceScope(const PrimaryContext& context)
      : context_(context),
        previous_(context.enter()),
        exchanged_(succeeded(cudaThreadExchangeStreamCaptureMode(&capture_mode_))) {}

  ~DeviceScope() {
    if (exchanged_) succeeded(cudaThreadExchangeStreamCaptureMode(&capture_mode_));
    context_.leave(previous_);
  }

  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  const PrimaryContext& context_;
  void* previous_;
  cudaStreamCaptureMode capture_mode_ = cudaStreamCaptureModeRelaxed;
  bool exchanged_;
};

}  // namespace stoker
