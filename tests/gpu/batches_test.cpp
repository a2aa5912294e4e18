#include "gpu/support.hpp"
#include "stoker/dlpack.hpp"
#include "support/files.hpp"
#include "support/released_batches.hpp"
#include "support/transform_cases.hpp"

namespace stoker::test {
namespace {

void expect_as_on_the_cpu(const Dataset& data, LoaderOptions options, const std::string& name) {
  const MemoryLimit limit = std::exchange(options.memory, {});
  const std::string expected = delivered_bytes(data, options);
  options.device = Device::cuda();
  options.memory = limit;
  EXPECT_TRUE(delivered_bytes(data, options) == expected) << name;
}

TEST(GpuBatches, AreThoseOfTheFirstRelease) {
  expect_released_batches(Device::cuda(), Placement::streamed);
  expect_released_batches(Device::cuda(), Placement::resident);
}

TEST(GpuBatches, AreThoseOfTheCpuForEveryTransform) {
  bool resident = false;
  for (const TransformCase& entry : transform_cases()) {
    resident = !resident;
    expect_as_on_the_cpu(random_bits(entry.stored, 11),
                         {.batch_size = 4,
                          .transforms = {entry.transform, {.field = "label", .one_hot = 11}},
                          .placement = resident ? Placement::resident : Placement::streamed},
                         entry.name());
  }
}

TEST(GpuBatches, AreThoseOfTheCpuForEveryOrderShardAndPlacement) {
  const Dataset data = numbered(1003);
  for (const Order order : {Order::shuffle, Order::sequential, Order::random, Order::blocks}) {
    for (const LastBatch last : {LastBatch::keep, LastBatch::drop, LastBatch::pad}) {
      for (const std::size_t limit : {0, 14'000}) {
        expect_as_on_the_cpu(data,
                             {.batch_size = 20,
                              .order = order,
                              .last_batch = last,
                              .memory = {.bytes = limit},
                              .shard = {3, 5},
                              .block_size = 7},
                             testing::PrintToString(std::tuple(order, last, limit)));
      }
    }
  }
}

TEST(GpuBatches, AreThoseOfTheCpuFromEverySource) {
  const Folder folder;
  write_lmdb(numbered(700), folder / "lmdb");
  write_csv(numbered(700), folder / "csv");
  for (const Dataset& data : {open(folder / "lmdb"), open(folder / "csv"),
                              stream_csv(folder / "csv"), numbered_source(700)}) {
    for (const int threads : {0, 3}) {
      for (const Placement placement : {Placement::automatic, Placement::streamed}) {
        expect_as_on_the_cpu(data,
                             {.batch_size = 300,
                              .placement = placement,
                              .depth = threads + 1,
                              .threads = threads,
                              .shuffle_window = 50},
                             data.describe());
      }
    }
  }
}

TEST(GpuBatches, MayHaveVeryWideRows) {
  expect_as_on_the_cpu(random_bits({"data", DType::u8, {3, 401, 333}}, 3),
                       {.batch_size = 2, .transforms = {{.mean = {1, 2, 3}}}}, "");
}

TEST(GpuBatches, GiveWayToTheErrorOfABadRow) {
  for (const Placement placement : {Placement::streamed, Placement::resident}) {
    Loader loader(numbered(6).subset({0, 1, 5, 2, 3, 3}),
                  {.batch_size = 2,
                   .order = Order::sequential,
                   .transforms = {{.field = "label", .one_hot = 4}},
                   .device = Device::cuda(),
                   .placement = placement});
    const Batch first = loader.next();
    EXPECT_THAT(elements<float>(first["label"]), testing::ElementsAre(1, 0, 0, 0, 0, 1, 0, 0));
    EXPECT_THAT([&] { return loader.next(); }, fails_with<DataError>("sample 2", "is 5"));
    loader.seek({0, 4});
    EXPECT_EQ(loader.next().rows(), (Rows{4, 5}));
  }
}

TEST(GpuBatches, AreExportedAsDeviceTensors) {
  DLManagedTensor* exported = to_dlpack(
      Loader(numbered(3), {.batch_size = 3, .order = Order::sequential, .device = Device::cuda()})
          .next(),
      "label");
  EXPECT_EQ(exported->dl_tensor.device.device_type, kDLCUDA);
  Rows labels(3);
  check(cudaMemcpy(labels.data(), exported->dl_tensor.data, 24, cudaMemcpyDeviceToHost));
  exported->deleter(exported);
  EXPECT_EQ(labels, rows_below(3));
}

}  // namespace
}  // namespace stoker::test
