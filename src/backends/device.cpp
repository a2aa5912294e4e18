#include "stoker/device.hpp"

#include <algorithm>

#include "backends/backend.hpp"
#include "core/messages.hpp"

namespace stoker {
namespace {

int count_gpus() {
  try {
    return require_gpus();
  } catch (const NoGpu&) {
    return 0;
  }
}

}  // namespace

Device Device::cuda(int index) {
  const int count = require_gpus();
  if (index < 0 || index >= count) {
    throw DeviceError(
        formatted("there is no GPU {}: this process sees {}, numbered from 0. Check "
                  "CUDA_VISIBLE_DEVICES, or use {}.",
                  index, count, Option("Device::best()")));
  }
  return Device(index);
}

Device Device::best() {
  const int count = count_gpus();
  if (count <= 1) return count == 1 ? Device(0) : cpu();
  const std::vector<GpuStatus> gpus = list_gpus();
  const auto room = [](const GpuStatus& gpu) { return gpu.free_bytes.value_or(gpu.total_bytes); };
  return Device(std::ranges::max_element(gpus, {}, room)->index);
}

Device Device::for_local_rank(int local_rank) {
  if (local_rank < 0) {
    throw option_error("the local rank is {}, but ranks count from 0.", local_rank);
  }
  const int count = count_gpus();
  return count > 0 ? Device(local_rank % count) : cpu();
}

std::string Device::name() const { return is_cuda() ? formatted("cuda:{}", index_) : "cpu"; }

}  // namespace stoker
