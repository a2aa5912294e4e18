// Waiting, and files that change, on the way to a GPU.
#include <atomic>
#include <fstream>

#include "gpu/support.hpp"
#include "support/files.hpp"

namespace stoker::test {
namespace {

using namespace std::chrono_literals;

TEST(GpuFiles, StreamedTextIsAsOnTheCpuOnAnyThreads) {
  const Folder folder;
  write_csv(numbered(20'000), folder / "csv");
  for (const int threads : {0, 3}) {
    expect_as_on_the_cpu(stream_csv(folder / "csv"),
                         {.batch_size = 700,
                          .last_batch = LastBatch::pad,
                          .transforms = {{.scale = {0.5}}},
                          .threads = threads,
                          .shard = {1, 2},
                          .shuffle_window = 50},
                         std::to_string(threads));
  }
}

TEST(GpuFiles, AStalledSourceHoldsUpNoWholeBatch) {
  for (const auto& source : {numbered_stream, numbered_source}) {
    std::atomic<bool> goes_on = false;
    const Dataset data = source(500, [&](std::int64_t row) {
      if (row >= 25) goes_on.wait(false);
    });
    Loader loader(data, {.batch_size = 10,
                         .order = Order::sequential,
                         .device = Device::cuda(),
                         .placement = Placement::streamed});
    EXPECT_TRUE(loader.wait_for(1h));
    EXPECT_EQ(checked_rows(loader.next()), rows_below(10));
    EXPECT_EQ(checked_rows(loader.next()).front(), 10);
    EXPECT_FALSE(loader.wait_for(1ms));
    goes_on = true;
    goes_on.notify_all();
    loader.seek({0, 40});
    EXPECT_EQ(checked_rows(loader.next()).front(), 40);
    EXPECT_EQ(epoch_rows(loader).size(), 450);
  }
}

TEST(GpuFiles, AChangedFileSpoilsStreamedRowsAndNotResidentOnes) {
  const Folder folder;
  write_npz(numbered(100), folder / "npz");
  const Dataset data = open(folder / "npz");
  Loader resident(data,
                  {.batch_size = 10, .device = Device::cuda(), .placement = Placement::resident});
  std::ofstream(folder / "npz") << "shorter";
  EXPECT_EQ(epoch_rows(resident).size(), 100);
  Loader streamed(data,
                  {.batch_size = 10, .device = Device::cuda(), .placement = Placement::streamed});
  EXPECT_THAT([&] { return streamed.next(); }, fails_with<DataError>("has changed"));
}

TEST(GpuFiles, BatchesInTheSmallerSlotsOfAGrownRingAreRight) {
  Loader loader(numbered(40'000),
                {.batch_size = 40, .device = Device::cuda(), .placement = Placement::streamed});
  const std::size_t planned = loader.plan().device_bytes;
  std::vector<Batch> kept;
  for (int step = 0; step < 1000; ++step) {
    Batch batch = loader.next();
    if (step % 100 == 0) kept.push_back(std::move(batch));
  }
  EXPECT_THAT(loader.plan().device_bytes,
              testing::AllOf(testing::Gt(planned), testing::Lt(planned * 4 / 3)));
  for (const Batch& batch : kept) checked_rows(batch);
}

}  // namespace
}  // namespace stoker::test
