#pragma once

#include <cuda_runtime_api.h>

#include "backends/cuda/check.hpp"
#include "backends/cuda/shared_library.hpp"

namespace stoker {

/// Makes a GPU current for a few calls, and exempts them from any other thread's graph capture,
/// which they would otherwise ruin. Leaves the thread as it found it.
class DeviceScope {
 public:
  DeviceScope(int device, const SharedLibrary& driver) : driver_(driver), device_(device) {
    check(cudaGetDevice(&previous_), "cudaGetDevice", device);
    if (previous_ != device) {
      void* context = nullptr;
      had_no_context_ = driver.call("cuCtxGetCurrent", &context) == 0 && context == nullptr;
      check(cudaSetDevice(device), "cudaSetDevice", device);
    }
    exchanged_ = succeeded(cudaThreadExchangeStreamCaptureMode(&capture_mode_));
  }

  ~DeviceScope() {
    if (exchanged_) succeeded(cudaThreadExchangeStreamCaptureMode(&capture_mode_));
    if (previous_ != device_ && !returned_without_context()) succeeded(cudaSetDevice(previous_));
  }

  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  // cudaSetDevice creates a context. A thread that never used CUDA is nominally on GPU 0, so going
  // back that way would take hundreds of megabytes of a GPU that nobody asked for.
  [[nodiscard]] bool returned_without_context() const {
    int current = device_;
    return had_no_context_ && driver_.call("cuCtxSetCurrent", static_cast<void*>(nullptr)) == 0 &&
           succeeded(cudaGetDevice(&current)) && current == previous_;
  }

  const SharedLibrary& driver_;
  int device_;
  int previous_ = 0;
  bool had_no_context_ = false;
  bool exchanged_ = false;
  cudaStreamCaptureMode capture_mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace stoker
