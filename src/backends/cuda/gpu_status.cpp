#include <cuda_runtime_api.h>

#include <array>
#include <cstdlib>

#include "backends/backend.hpp"
#include "backends/cuda/check.hpp"
#include "backends/cuda/shared_library.hpp"

namespace stoker {
namespace {

std::string cuda_version(int number) { return str(number / 1000, ".", number % 1000 / 10); }

std::string why_no_gpu(cudaError_t status) {
  if (status == cudaErrorInsufficientDriver) {
    int driver = 0;
    succeeded(cudaDriverGetVersion(&driver));
    if (driver == 0) return "no NVIDIA driver is installed, or this container was not given it.";
    return str("the NVIDIA driver supports CUDA ", cuda_version(driver), ", but Stoker was built ",
               "with ", cuda_version(CUDART_VERSION), ". Update the driver.");
  }
  if (status == cudaErrorStubLibrary) {
    return "the toolkit's stub libcuda was loaded. Take its folder off LD_LIBRARY_PATH.";
  }
  if (status != cudaSuccess && status != cudaErrorNoDevice) {
    return str("CUDA reports ", cudaGetErrorName(status), " (", cudaGetErrorString(status),
               "). Check the driver with nvidia-smi.");
  }
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    return str("CUDA_VISIBLE_DEVICES is ", in_quotes(visible), ", which names none. Unset it.");
  }
  return "the driver finds none. Under a scheduler, ask for one, as with --gpus=1.";
}

// The driver's management library. Its header is missing from some toolkits, so the few
// structures used are spelled out here.
class Nvml {
 public:
  Nvml() : started_(library_.call("nvmlInit_v2") == 0) {}
  ~Nvml() {
    if (started_) library_.call("nvmlShutdown");
  }
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;

  // NVML numbers GPUs differently from CUDA, so they are matched by bus address.
  void complete(GpuStatus& gpu, const char* bus_id) const {
    void* handle = nullptr;
    if (!started_ || library_.call("nvmlDeviceGetHandleByPciBusId_v2", bus_id, &handle) != 0) {
      return;
    }
    struct {
      std::uint64_t total, free, used;
    } memory{};
    if (library_.call("nvmlDeviceGetMemoryInfo", handle, &memory) == 0) {
      gpu.total_bytes = memory.total;
      gpu.free_bytes = memory.free;
    }
    struct {
      std::uint32_t gpu, memory;
    } busy{};
    if (library_.call("nvmlDeviceGetUtilizationRates", handle, &busy) == 0) {
      gpu.utilisation_percent = static_cast<int>(busy.gpu);
    }
    gpu.processes = processes_of(handle);
  }

 private:
  std::vector<GpuStatus::Process> processes_of(void* handle) const {
    struct Entry {
      std::uint32_t pid;
      std::uint64_t bytes;
      std::uint32_t gpu_instance, compute_instance;
    };
    // Twice the room that is claimed, since one driver release wrote larger entries.
    unsigned count = 1024;
    std::vector<Entry> entries(std::size_t{2} * count);
    if (library_.call("nvmlDeviceGetComputeRunningProcesses_v3", handle, &count, entries.data()) !=
        0) {
      return {};
    }
    std::vector<GpuStatus::Process> processes;
    for (const Entry& entry : std::span(entries).first(count)) {
      processes.push_back({.pid = entry.pid});
      if (entry.bytes != ~std::uint64_t{0}) processes.back().bytes = entry.bytes;
    }
    return processes;
  }

  SharedLibrary library_{"libnvidia-ml.so.1"};
  bool started_;
};

}  // namespace

int require_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (succeeded(status) && count > 0) return count;
  throw DeviceError("no GPU can be used: " + why_no_gpu(status));
}

std::vector<GpuStatus> list_gpus() {
  std::vector<GpuStatus> gpus(require_gpus());
  const Nvml nvml;
  for (int index = 0; GpuStatus & gpu : gpus) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "cudaGetDeviceProperties", index);
    gpu = {.index = index, .name = properties.name, .total_bytes = properties.totalGlobalMem};
    std::array<char, 32> bus_id{};
    if (succeeded(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), index++))) {
      nvml.complete(gpu, bus_id.data());
    }
  }
  return gpus;
}

}  // namespace stoker
