// Any GPU can read pinned memory in place, so any can stand in for one that shares the host's.
#include "gpu/support.hpp"
#include "support/sequences.hpp"

namespace {
bool pretend_integrated = false;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int device) {
  const auto real = reinterpret_cast<decltype(&cudaDeviceGetAttribute)>(
      dlsym(RTLD_NEXT, "cudaDeviceGetAttribute"));
  const cudaError_t status = real(value, attr, device);
  if (attr == cudaDevAttrIntegrated && pretend_integrated) *value = 1;
  return status;
}

namespace stoker::test {
namespace {

class GpuIntegrated : public testing::Test {
 protected:
  GpuIntegrated() { pretend_integrated = true; }
  ~GpuIntegrated() override { pretend_integrated = false; }
};

TEST_F(GpuIntegrated, LeavesRowsThatAreInMemoryWhereTheyAre) {
  const Dataset data = random_bits({"data", DType::u8, {2, 8, 8}}, 1000);
  LoaderOptions options{.batch_size = 32, .transforms = {{.scale = {0.5}, .flip = true}}};
  expect_as_on_the_cpu(data, options, "streamed");
  options.device = Device::cuda();
  EXPECT_EQ(Loader(data, options).plan().resident_rows, 0);
}

TEST_F(GpuIntegrated, PadsSequencesFromPinnedMemory) {
  const Dataset data = ragged(counting({3, 0, 9000, 5, 9, 1, 77}));
  expect_as_on_the_cpu(data, {.batch_size = 2, .transforms = {{.padding = {.none = true}}}}, "");
  expect_as_on_the_cpu(data, {.batch_size = 2, .placement = Placement::resident}, "resident");
}

TEST_F(GpuIntegrated, CountsPinnedMemoryAgainstTheLimit) {
  LoaderOptions options{.batch_size = 50, .memory = {.bytes = 60'000}};
  expect_as_on_the_cpu(numbered(5000), options, "partly resident");
  options.device = Device::cuda();
  const Plan plan = Loader(numbered(5000), options).plan();
  EXPECT_GT(plan.resident_rows, 0);
  EXPECT_LE(plan.device_bytes + plan.pinned_bytes, 60'000);
}

}  // namespace
}  // namespace stoker::test
