#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

namespace bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// Queues one unit of work, such as an epoch or a step.
using Work = std::function<void()>;

/// The median seconds that `stream` spends on one unit of each of `works`, which take turns.
///
/// The clock is the GPU's, and runs over `units` in the middle of a longer series. So a loader is
/// as far ahead when it stops as when it starts, and gains or loses nothing by prefetching.
inline std::vector<double> race(cudaStream_t stream, const std::vector<Work>& works, int units,
                                int rounds) {
  const auto make_event = [] {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event));
    return std::shared_ptr<CUevent_st>(event, cudaEventDestroy);
  };
  const auto start = make_event();
  const auto end = make_event();
  std::vector<std::vector<double>> times(works.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < works.size(); ++i) {
      for (int unit = 0; unit <= units / 4; ++unit) works[i]();
      check(cudaEventRecord(start.get(), stream));
      for (int unit = 0; unit < units; ++unit) works[i]();
      check(cudaEventRecord(end.get(), stream));
      works[i]();
      check(cudaDeviceSynchronize());
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()));
      times[i].push_back(milliseconds / 1000.0 / units);
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& each : times) {
    std::ranges::sort(each);
    medians.push_back(each[each.size() / 2]);
  }
  return medians;
}

}  // namespace bench
