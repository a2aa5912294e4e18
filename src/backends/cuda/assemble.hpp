#pragma once

#include <cuda_runtime_api.h>

#include "backends/assemble_job.hpp"

namespace stoker {

/// Queues the kernel that does `job`, which must have at least one row, on the current device.
cudaError_t launch_assemble(const AssembleJob& job, cudaStream_t stream);

}  // namespace stoker
