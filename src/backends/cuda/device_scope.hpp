#pragma once

#include <cuda_runtime_api.h>

#include "backends/cuda/check.hpp"
#include "backends/cuda/shared_library.hpp"

namespace stoker {

/// A GPU's primary context. As with the runtime's own hold on it, that lasts until exit.
class PrimaryContext {
 public:
  /// The runtime must have been used already, so that it has loaded the driver.
  explicit PrimaryContext(int index) : index_(index) {
    int device = 0;
    if (driver_.call("cuDeviceGet", &device, index) != 0 ||
        driver_.call("cuDevicePrimaryCtxRetain", &handle_, device) != 0) {
      handle_ = nullptr;
    }
  }

  [[nodiscard]] int index() const { return index_; }

  /// Makes it the thread's context, and sets `previous`, which may be to none. Returns false, with
  /// nothing changed, if the driver cannot.
  [[nodiscard]] bool enter(void*& previous) const {
    return handle_ != nullptr && driver_.call("cuCtxGetCurrent", &previous) == 0 &&
           driver_.call("cuCtxSetCurrent", handle_) == 0;
  }
  void leave(void* previous) const { driver_.call("cuCtxSetCurrent", previous); }

 private:
  SharedLibrary driver_{"libcuda.so.1", RTLD_NOLOAD};
  int index_;
  void* handle_ = nullptr;
};

/// Makes a GPU current for a few calls, and exempts them from any other thread's graph capture,
/// which they would otherwise ruin. Leaves the thread as it found it.
///
/// cudaSetDevice is the last resort, since it creates a context. A thread that never used CUDA is
/// nominally on GPU 0, and going back that way takes hundreds of megabytes there.
class DeviceScope {
 public:
  explicit DeviceScope(const PrimaryContext& context) : context_(context) {
    const int device = context.index();
    check(cudaGetDevice(&previous_device_), "cudaGetDevice", device);
    if (previous_device_ != device) {
      entered_ = context.enter(previous_context_);
      if (!entered_) check(cudaSetDevice(device), "cudaSetDevice", device);
    }
    exchanged_ = succeeded(cudaThreadExchangeStreamCaptureMode(&capture_mode_));
  }

  ~DeviceScope() {
    if (exchanged_) succeeded(cudaThreadExchangeStreamCaptureMode(&capture_mode_));
    if (entered_) {
      context_.leave(previous_context_);
    } else if (previous_device_ != context_.index()) {
      succeeded(cudaSetDevice(previous_device_));
    }
  }

  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  const PrimaryContext& context_;
  int previous_device_ = 0;
  void* previous_context_ = nullptr;
  bool entered_ = false;
  bool exchanged_ = false;
  cudaStreamCaptureMode capture_mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace stoker
