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

inline bool is_simulated() { return simulator_function("cudasim_counter") != nullptr; }

inline std::uint64_t counter(const std::string& name) {
  return reinterpret_cast<std::uint64_t (*)(const char*)>(simulator_function("cudasim_counter"))(
      name.c_str());
}

inline void fail_call(const char* function, std::uint64_t nth_from_now) {
  reinterpret_cast<void (*)(const char*, std::uint64_t)>(simulator_function("cudasim_fail"))(
      function, nth_from_now);
}

inline std::shared_ptr<CUstream_st> make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

/// What `work` queues on `stream`, as a graph that is ready to launch.
inline std::shared_ptr<CUgraphExec_st> capture(cudaStream_t stream,
                                               const std::function<void()>& work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&runnable, graph, 0));
  check(cudaGraphDestroy(graph));
  return {runnable, cudaGraphExecDestroy};
}

/// Fails the test unless two epochs on the GPU are those of the CPU, to the bit.
inline void expect_as_on_the_cpu(const Dataset& data, LoaderOptions options,
                                 const std::string& name) {
  const MemoryLimit limit = std::exchange(options.memory, {});
  const std::string expected = delivered_bytes(data, options);
  options.device = Device::cuda();
  options.memory = limit;
  EXPECT_TRUE(delivered_bytes(data, options) == expected) << name;
}

/// Fails the test unless five launches of a GraphLoader give the CPU's batches in `fields`.
inline void expect_graph_as_on_the_cpu(const Dataset& data, LoaderOptions options,
                                       const std::vector<std::string>& fields) {
  Loader reference(data, options);
  const auto stream = make_stream();
  options.device = Device::cuda();
  options.stream = stream.get();
  GraphLoader loader(data, options);
  const auto graph = capture(stream.get(), [&] { loader.enqueue(stream.get()); });
  for (int step = 0; step < 5; ++step) {
    check(cudaGraphLaunch(graph.get(), stream.get()));
    check(cudaStreamSynchronize(stream.get()));
    const Batch expected = reference.next();
    for (const std::string& field : fields) {
      ASSERT_EQ(elements<char>(loader[field]), elements<char>(expected[field])) << field;
    }
  }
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
