#pragma once

#include <cuda_runtime_api.h>

#include "backends/assemble_job.hpp"

namespace stoker {

cudaError_t load_resize_kernel();

/// Queues all of one field of `job` whose recipe resizes. With `advances`, it moves the counter on.
cudaError_t launch_resize(const AssembleJob& job, const FieldJob& field, bool advances,
                          cudaStream_t stream);

}  // namespace stoker
