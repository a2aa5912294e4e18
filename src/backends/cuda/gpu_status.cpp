#include <cuda_runtime_api.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "backends/backend.hpp"
#include "backends/cuda/check.hpp"
#include "backends/cuda/shared_library.hpp"

namespace stoker {
namespace {

std::string cuda_version(int number) {
  return formatted("{}.{}", number / 1000, number % 1000 / 10);
}

[[noreturn]] void report_no_gpu(const std::string& why) {
  throw NoGpu("no GPU can be used: " + why);
}

[[noreturn]] void report_broken_gpu(const std::string& why) {
  throw DeviceError("no GPU can be used: " + why +
                    " To use the CPU instead, set CUDA_VISIBLE_DEVICES to an empty string.");
}

[[noreturn]] void explain(cudaError_t status) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  const bool none_found = status == cudaSuccess || status == cudaErrorNoDevice;
  // Whoever hides every GPU has no use for a driver that works.
  if (visible != nullptr && (none_found || *visible == '\0' || *visible == '-')) {
    report_no_gpu(
        formatted("CUDA_VISIBLE_DEVICES is {}, which names none. Unset it.", in_quotes(visible)));
  }
  if (none_found) {
    report_no_gpu("the driver finds none. Under a scheduler, ask for one, as with --gpus=1.");
  }
  if (status == cudaErrorInsufficientDriver) {
    int driver = 0;
    succeeded(cudaDriverGetVersion(&driver));
    if (driver == 0) {
      report_no_gpu("no NVIDIA driver is installed, or this container was not given it.");
    }
    report_broken_gpu(formatted(
        "the NVIDIA driver supports CUDA {}, but Stoker was built with {}. Update the driver.",
        cuda_version(driver), cuda_version(CUDART_VERSION)));
  }
  if (status == cudaErrorStubLibrary) {
    const char* why = "the toolkit's stub libcuda was loaded. Take its folder off LD_LIBRARY_PATH.";
    // Build machines use the stub on purpose. It is a fault only where it hides a driver.
    if (access("/dev/nvidiactl", F_OK) != 0) report_no_gpu(why);
    report_broken_gpu(why);
  }
  report_broken_gpu(formatted("CUDA reports {} ({}). Check the driver with nvidia-smi.",
                              cudaGetErrorName(status), cudaGetErrorString(status)));
}

// As NVML spells it. Only the driver promises the UUID of the instance rather than of its card.
std::string mig_name(int index, cudaUUID_t uuid) {
  const SharedLibrary driver("libcuda.so.1", RTLD_NOLOAD);
  if (int device = 0; driver.call("cuDeviceGet", &device, index) == 0) {
    driver.call("cuDeviceGetUuid_v2", &uuid, device);
  }
  std::string name = "MIG";
  for (int i = 0; const unsigned char byte : uuid.bytes) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) name += '-';
    name += formatted("{:02x}", byte);
    ++i;
  }
  return name;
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

  void complete(GpuStatus& gpu, const cudaUUID_t& uuid) const {
    void* const handle = started_ ? handle_of(gpu.index, uuid) : nullptr;
    if (handle == nullptr) return;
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
  // NVML numbers GPUs differently from CUDA, so they are matched by bus address. Under MIG that is
  // the whole card's, whose figures say nothing of one instance.
  [[nodiscard]] void* handle_of(int index, const cudaUUID_t& uuid) const {
    std::array<char, 32> bus_id{};
    void* handle = nullptr;
    if (succeeded(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), index)) &&
        library_.call("nvmlDeviceGetHandleByPciBusId_v2", bus_id.data(), &handle) == 0) {
      unsigned divided = 0;
      unsigned pending = 0;
      library_.call("nvmlDeviceGetMigMode", handle, &divided, &pending);
      if (divided == 0) return handle;
    }
    const std::string name = mig_name(index, uuid);
    return library_.call("nvmlDeviceGetHandleByUUID", name.c_str(), &handle) == 0 ? handle
                                                                                  : nullptr;
  }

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
  explain(status);
}

std::vector<GpuStatus> list_gpus() {
  std::vector<GpuStatus> gpus(require_gpus());
  const Nvml nvml;
  for (int index = 0; GpuStatus & gpu : gpus) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "cudaGetDeviceProperties", index);
    gpu = {.index = index++, .name = properties.name, .total_bytes = properties.totalGlobalMem};
    nvml.complete(gpu, properties.uuid);
  }
  return gpus;
}

}  // namespace stoker
