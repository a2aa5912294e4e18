// NVML for three cards of 80 bytes. The last two are divided by MIG, and it knows one instance.
#include <array>
#include <cstdint>
#include <string_view>

namespace {

struct Gpu {
  std::array<std::uint64_t, 3> total_free_used;
  unsigned divided;
};

constexpr std::array<Gpu, 3> kCards = {{{{80, 5, 75}, 0}, {{80, 70, 10}, 1}, {{80, 70, 10}, 1}}};
constexpr Gpu kInstance = {{10, 4, 6}, 0};
constexpr int kNotFound = 6;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* id, const void** gpu) {
  *gpu = &kCards.at(*id - '0');
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, const void** gpu) {
  if (uuid != std::string_view("MIG-b0b1b2b3-b4b5-b6b7-b8b9-babbbcbdbebf")) return kNotFound;
  *gpu = &kInstance;
  return 0;
}

int nvmlDeviceGetMigMode(const void* gpu, unsigned* current, unsigned* pending) {
  *current = *pending = static_cast<const Gpu*>(gpu)->divided;
  return 0;
}

int nvmlDeviceGetMemoryInfo(const void* gpu, std::array<std::uint64_t, 3>* memory) {
  *memory = static_cast<const Gpu*>(gpu)->total_free_used;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
