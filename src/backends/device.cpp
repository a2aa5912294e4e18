#include "stoker/device.hpp"

#include <algorithm>

#include "backends/backend.hpp"
#include "core/text.hpp"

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
    throw DeviceError(str("there is no GPU ", index, ": this process sees ", count,
                          ", numbered from 0. Check CUDA_VISIBLE_DEVICES, or use Device::best()."));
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
    throw OptionError(str("the local rank is ", local_rank, ", but ranks count from 0."));
  }
  const int count = count_gpus();
  return count > 0 ? Device(local_rank % count) : cpu();
}

std::string Device::name() const { return is_cuda() ? str("cuda:", index_) : "cpu"; }

}  // namespace stoker
