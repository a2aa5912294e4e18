#pragma once

#include "backends/assemble_job.hpp"

// How a block finds its rows, in any kernel whose grid has steps for its y.
namespace stoker {

__device__ __forceinline__ Place place_at(const Run& run, const Residency& residency,
                                          std::uint32_t index, std::int64_t position) {
  const std::int64_t row = residency.rows > 0 ? run.sampler.row_at(position) : 0;
  return residency.place_of(run.item_of(blockIdx.y, index), row, run.sampler, position);
}

/// Blocks run in any order, so only the last to have read the counter may move it.
__device__ __forceinline__ void finish_reading(StepCounter& counter) {
  const std::uint32_t last = gridDim.x - 1;
  __threadfence();
  if (atomicInc(&counter.readers, last) != last) return;
  __threadfence();
  counter.advance();
}

}  // namespace stoker
