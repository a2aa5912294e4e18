#include "cli/commands.hpp"
#include "cli/output.hpp"

namespace stoker::cli {

void devices() {
  std::vector<GpuStatus> gpus;
  try {
    gpus = list_gpus();
  } catch (const DeviceError& error) {
    return print(std::string(error.what()) + "\nBatches can be delivered to the CPU.\n");
  }
  for (const GpuStatus& gpu : gpus) {
    const std::string total = mebibytes(gpu.total_bytes);
    print(fmt::format(
        "cuda:{}  {}\n  memory: {}\n  utilisation: {}\n", gpu.index, gpu.name,
        gpu.free_bytes ? mebibytes(*gpu.free_bytes) + " free of " + total
                       : total + "; NVML does not tell how much is free",
        gpu.utilisation_percent ? fmt::format("{}%", *gpu.utilisation_percent) : "unknown"));
    for (const GpuStatus::Process& process : gpu.processes) {
      print(fmt::format("  process {}: {}\n", process.pid,
                        process.bytes ? mebibytes(*process.bytes) : "memory unknown"));
    }
  }
}

}  // namespace stoker::cli
