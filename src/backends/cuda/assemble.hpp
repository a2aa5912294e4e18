#pragma once

#include <cuda_runtime_api.h>

#include "backends/assemble_job.hpp"

namespace stoker {

/// Loads the kernels on the current device. Left to a first launch, that could wait for every
/// running kernel, and so for ever beside a collective that waits for this rank.
cudaError_t load_kernels();

/// Queues the kernels that do `job`, which must have at least one row, on the current device.
cudaError_t launch_assemble(const AssembleJob& job, int multiprocessors, cudaStream_t stream);

}  // namespace stoker
