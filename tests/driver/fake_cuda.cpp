// As much of libcuda as it takes to switch contexts and to name a MIG instance.
#include <array>
#include <numeric>

namespace {

std::array<char, 3> primary_contexts;
thread_local void* current = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return 0;
}

// The last GPU is another process's alone.
int cuDevicePrimaryCtxRetain(void** context, int device) {
  constexpr int kUnavailable = 46;
  *context = &primary_contexts.at(device);
  return device == 2 ? kUnavailable : 0;
}

int cuCtxGetCurrent(void** context) {
  *context = current;
  return 0;
}

int cuCtxSetCurrent(void* context) {
  current = context;
  return 0;
}

int cuDeviceGetUuid_v2(unsigned char* uuid, int device) {
  std::iota(uuid, uuid + 16, static_cast<unsigned char>(0xa0 + 16 * device));
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
