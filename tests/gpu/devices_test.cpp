// These use every GPU there is, and prove most with two or more.
#include "gpu/support.hpp"

namespace stoker::test {
namespace {

int current_device() {
  int device = -1;
  check(cudaGetDevice(&device));
  return device;
}

TEST(GpuDevices, AreListedAndChosen) {
  const std::vector<GpuStatus> gpus = list_gpus();
  const int count = static_cast<int>(gpus.size());
  for (const GpuStatus& gpu : gpus) EXPECT_LE(gpu.free_bytes.value_or(0), gpu.total_bytes);
  EXPECT_TRUE(Device::best().is_cuda());
  EXPECT_EQ(Device::for_local_rank(count - 1).index(), count - 1);
  EXPECT_EQ(Device::for_local_rank(count).index(), 0);
  EXPECT_THAT([&] { return Device::cuda(count); }, fails_with<DeviceError>("CUDA_VISIBLE_DEVICES"));
}

TEST(GpuDevices, OneProcessDrivesThemAllAndKeepsItsCurrentOne) {
  const int count = static_cast<int>(list_gpus().size());
  for (const Placement placement : {Placement::streamed, Placement::resident}) {
    std::vector<Loader> loaders;
    loaders.reserve(count);
    for (int index = 0; index < count; ++index) {
      loaders.emplace_back(numbered(90), LoaderOptions{.batch_size = 7,
                                                       .device = Device::cuda(index),
                                                       .placement = placement,
                                                       .shard = {index, count}});
    }
    Rows seen;
    for (Loader& loader : loaders) {
      for (const std::int64_t row : epoch_rows(loader)) seen.push_back(row);
      const Batch batch = loader.next();
      cudaPointerAttributes memory{};
      check(cudaPointerGetAttributes(&memory, batch["data"].bytes().data()));
      EXPECT_EQ(memory.device, loader.plan().device.index());
      EXPECT_EQ(current_device(), 0);
    }
    loaders.clear();
    EXPECT_EQ(current_device(), 0);
    EXPECT_THAT(seen, testing::UnorderedElementsAreArray(rows_below(90)));
  }
}

}  // namespace
}  // namespace stoker::test
