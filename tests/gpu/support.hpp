#pragma once

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <memory>
#include <stdexcept>

#include "support/samples.hpp"

namespace stoker::test {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// Null on a real GPU.
inline void* simulator_function(const char* name) { return dlsym(RTLD_DEFAULT, name); }

inline std::shared_ptr<CUstream_st> make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

/// Room on the GPU for labels, which stands in for what a model would compute from them.
class DeviceRows {
 public:
  explicit DeviceRows(std::size_t count) : count_(count) {
    check(cudaMalloc(&memory_, count * sizeof(std::int64_t)));
  }
  ~DeviceRows() { cudaFree(memory_); }
  DeviceRows(const DeviceRows&) = delete;
  DeviceRows& operator=(const DeviceRows&) = delete;

  [[nodiscard]] std::int64_t* get() const { return static_cast<std::int64_t*>(memory_); }

  /// Waits for `stream`.
  [[nodiscard]] Rows download(cudaStream_t stream) const {
    Rows rows(count_);
    check(cudaMemcpyAsync(rows.data(), memory_, count_ * sizeof(std::int64_t), cudaMemcpyDefault,
                          stream));
    check(cudaStreamSynchronize(stream));
    return rows;
  }

 private:
  std::size_t count_;
  void* memory_ = nullptr;
};

}  // namespace stoker::test
