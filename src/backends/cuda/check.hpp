#pragma once

#include <cuda_runtime_api.h>

#include "backends/backend.hpp"
#include "core/messages.hpp"

namespace stoker {

/// Clears a failure from the thread's slot, where the caller's own launch checks would find it.
inline bool succeeded(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

[[noreturn]] inline void throw_failure(cudaError_t status, const char* call, int device) {
  const char* remedy = "If an earlier kernel faulted, the process must be restarted.";
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion ||
      status == cudaErrorInvalidDeviceFunction) {
    remedy = "Build Stoker with this GPU in CMAKE_CUDA_ARCHITECTURES; Volta needs CUDA 12.";
  } else if (status == cudaErrorDevicesUnavailable) {
    remedy = "Another process holds this GPU in exclusive mode. Choose another.";
  } else if (status == cudaErrorMemoryAllocation) {
    remedy = "Free some of this GPU's memory, or choose another.";
  }
  throw DeviceError(formatted("{} failed on cuda:{} with {} ({}). {}", call, device,
                              cudaGetErrorName(status), cudaGetErrorString(status), remedy));
}

/// Throws a DeviceError that names `call` unless it succeeded.
inline void check(cudaError_t status, const char* call, int device) {
  if (!succeeded(status)) throw_failure(status, call, device);
}

}  // namespace stoker
