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
    std::string text = "cuda:" + std::to_string(gpu.index) + "  " + gpu.name + "\n  memory: ";
    text += gpu.free_bytes ? mebibytes(*gpu.free_bytes) + " free of " + mebibytes(gpu.total_bytes)
                           : mebibytes(gpu.total_bytes) + "; NVML does not tell how much is free";
    text += "\n  utilisation: ";
    text +=
        gpu.utilisation_percent ? std::to_string(*gpu.utilisation_percent) + "%\n" : "unknown\n";
    for (const GpuStatus::Process& process : gpu.processes) {
      text += "  process " + std::to_string(process.pid) + ": " +
              (process.bytes ? mebibytes(*process.bytes) : "memory unknown") + '\n';
    }
    print(text);
  }
}

}  // namespace stoker::cli
