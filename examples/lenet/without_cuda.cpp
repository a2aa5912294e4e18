// Stands in for cuda_engine.cu in a build without CUDA, where the CPU is the only device.

#include "lenet/engine.hpp"

namespace lenet {

std::unique_ptr<Engine> make_engine(stoker::Device /*device*/, int /*most_rows*/) {
  return make_cpu_engine();
}

}  // namespace lenet
