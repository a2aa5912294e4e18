// Stands in for the folder cuda/ in a build without CUDA.

#include "backends/backend.hpp"

namespace stoker {
namespace {

[[noreturn]] void refuse_gpu() {
  throw NoGpu("no GPU can be used: Stoker was built without CUDA, since " STOKER_WHY_NO_CUDA
              ". Build it again with -DSTOKER_CUDA=ON and an nvcc of CUDA 12.0 or later.");
}

}  // namespace

int require_gpus() { refuse_gpu(); }
std::vector<GpuStatus> list_gpus() { refuse_gpu(); }
std::unique_ptr<Backend> make_cuda_backend(Device /*device*/) { refuse_gpu(); }

ProfilerRange::ProfilerRange(const char* /*name*/) {}
ProfilerRange::~ProfilerRange() = default;

}  // namespace stoker
