// Machines that neither a simulator nor one real GPU can be, played by stand-ins for the runtime,
// the driver and NVML.
#include <cstdlib>

#include "backends/cuda/device_scope.hpp"
#include "support/samples.hpp"

namespace {

cudaError_t runtime_status = cudaSuccess;
int driver_version = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

int cuCtxGetCurrent(void** context);
int cuCtxSetCurrent(void* context);

cudaError_t cudaGetDeviceCount(int* count) {
  if (runtime_status == cudaSuccess) *count = 3;
  return runtime_status;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  properties->totalGlobalMem = device == 0 ? 80 : 3;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char* id, int /*length*/, int device) {
  *id = static_cast<char>('0' + device);
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* /*mode*/) {
  return cudaSuccess;
}

cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorName(cudaError_t /*status*/) { return "the name"; }
const char* cudaGetErrorString(cudaError_t /*status*/) { return "the words"; }
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

namespace stoker::test {
namespace {

class Driver : public testing::Test {
 protected:
  Driver() { answer(cudaSuccess, 13000); }

  static void answer(cudaError_t status, int version) {
    unsetenv("CUDA_VISIBLE_DEVICES");
    runtime_status = status;
    driver_version = version;
  }

  static void* current_context() {
    void* context = nullptr;
    cuCtxGetCurrent(&context);
    return context;
  }
};

TEST_F(Driver, ThatIsAbsentOrHasNoGpuGivesTheCpu) {
  for (const auto& [status, version] :
       {std::pair{cudaErrorInsufficientDriver, 0}, {cudaErrorNoDevice, 13000}}) {
    answer(status, version);
    EXPECT_EQ(Device::best(), Device::cpu());
    EXPECT_EQ(Device::for_local_rank(1), Device::cpu());
  }
}

TEST_F(Driver, ThatIsOldOrBrokenIsAnErrorUnlessGpusAreHidden) {
  for (const auto& [status, cause] : {std::pair{cudaErrorInsufficientDriver, "supports CUDA 11.4"},
                                      {cudaErrorSystemDriverMismatch, "nvidia-smi"},
                                      {cudaErrorUnknown, "nvidia-smi"}}) {
    answer(status, 11040);
    const auto fails = fails_with<DeviceError>(cause, "CUDA_VISIBLE_DEVICES");
    EXPECT_THAT(Device::best, fails);
    EXPECT_THAT([] { return Device::for_local_rank(1); }, fails);
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    EXPECT_EQ(Device::best(), Device::cpu());
  }
}

TEST_F(Driver, StubIsAnErrorOnlyWhereItHidesARealOne) {
  answer(cudaErrorStubLibrary, 0);
  if (std::filesystem::exists("/dev/nvidiactl")) {
    EXPECT_THAT(Device::best, fails_with<DeviceError>("stub"));
  } else {
    EXPECT_EQ(Device::best(), Device::cpu());
  }
  EXPECT_THAT(list_gpus, fails_with<DeviceError>("stub"));
}

TEST_F(Driver, UnderMigTellsOfTheInstanceOrNothing) {
  const std::vector<GpuStatus> gpus = list_gpus();
  EXPECT_EQ(gpus[0].free_bytes, 5);
  EXPECT_EQ(gpus[1].free_bytes, 4);
  EXPECT_EQ(gpus[1].total_bytes, 10);
  EXPECT_EQ(gpus[2].free_bytes, std::nullopt);
  EXPECT_EQ(gpus[2].total_bytes, 3);
  EXPECT_EQ(Device::best().index(), 0);
}

TEST_F(Driver, ContextOfTheCallersOwnIsLeftAndRestored) {
  const PrimaryContext primary(0);
  int own = 0;
  for (void* before : {static_cast<void*>(&own), static_cast<void*>(nullptr)}) {
    cuCtxSetCurrent(before);
    {
      const DeviceScope scope(primary);
      EXPECT_THAT(current_context(), testing::AllOf(testing::NotNull(), testing::Ne(&own)));
    }
    EXPECT_EQ(current_context(), before);
  }
}

TEST_F(Driver, GpuInExclusiveUseIsAnError) {
  EXPECT_THAT([] { return Loader(numbered(1), {.batch_size = 1, .device = Device::cuda(2)}); },
              fails_with<DeviceError>("cuda:2", "exclusive mode"));
}

}  // namespace
}  // namespace stoker::test
