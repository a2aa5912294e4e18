#include "gpu/support.hpp"

namespace stoker::test {
namespace {

TEST(GpuMemory, SmallDataIsResidentByDefault) {
  const Plan plan = Loader(numbered(1000), {.batch_size = 10, .device = Device::cuda()}).plan();
  EXPECT_EQ(plan.placement, Placement::resident);
  EXPECT_EQ(plan.pinned_bytes, 0);
  EXPECT_EQ(plan.threads, 0);
}

TEST(GpuMemory, ALimitKeepsSomeRowsAndStreamsTheRest) {
  Loader loader(numbered(5000),
                {.batch_size = 50, .device = Device::cuda(), .memory = {.bytes = 60'000}});
  EXPECT_THAT(testing::PrintToString(loader.plan()),
              testing::HasSubstr("rows resident and the rest streamed"));
  EXPECT_EQ(epoch_rows(loader).size(), 5000);
  EXPECT_LE(loader.plan().device_bytes, 60'000);
}

TEST(GpuMemory, ALimitThatIsTooSmallGivesTheBytesNeeded) {
  const auto make = [](std::size_t bytes, Placement placement) {
    return Loader(
        numbered(5000),
        {.batch_size = 8, .device = Device::cuda(), .placement = placement, .memory = {bytes}});
  };
  EXPECT_THAT([&] { return make(3071, Placement::automatic); },
              fails_with<OptionError>("needs 3072 bytes"));
  EXPECT_EQ(make(3072, Placement::automatic).plan().device_bytes, 3072);
  EXPECT_THAT([&] { return make(50'000, Placement::resident); },
              fails_with<OptionError>("resident rows", "Raise `memory`"));
}

TEST(GpuMemory, HeldBatchesGrowTheRingUpToTheLimitAndOutliveTheLoader) {
  std::vector<Batch> held;
  {
    Loader loader(numbered(8), {.batch_size = 8, .device = Device::cuda(), .memory = {6000}});
    EXPECT_THAT(
        [&] {
          while (held.size() < 100) held.push_back(loader.next());
        },
        fails_with<DeviceError>("Release batches"));
  }
  EXPECT_EQ(held.size(), 10);
  for (const Batch& batch : held) EXPECT_EQ(checked_rows(batch).size(), 8);
}

}  // namespace
}  // namespace stoker::test
