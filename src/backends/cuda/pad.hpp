#pragma once

#include <cuda_runtime_api.h>

#include "backends/assemble_job.hpp"

namespace stoker {

cudaError_t load_pad_kernel();

/// Queues a field of `sequences` of `job`, and their `lengths` or offsets. With `advances`, it
/// moves the counter on.
cudaError_t launch_pad(const AssembleJob& job, const FieldJob& sequences, const FieldJob& lengths,
                       bool advances, cudaStream_t stream);

}  // namespace stoker
