#include "gpu/support.hpp"
#include "stoker/dlpack.hpp"
#include "support/files.hpp"
#include "support/released_batches.hpp"
#include "support/transform_cases.hpp"

namespace stoker::test {
namespace {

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

// Only runs of megabytes have tiles of many stripes. No size here fills its last tile or slice.
TEST(GpuBatches, AreThoseOfTheCpuInTheLargeTilesOfRealBatches) {
  using enum DType;
  const Transform augment{.mean = {125, 123, 114},
                          .scale = {0.016, 0.017, 0.015},
                          .crop = {.pad = 4, .random = true},
                          .flip = true};
  Transform to_half = augment;
  to_half.dtype = f16;
  to_half.crop = {56, 48, 0, true};
  Transform from_hwc = augment;
  from_hwc.stored_layout = Layout::hwc;
  from_hwc.layout = Layout::chw;
  const std::vector<double> columns(39, 0.5);
  const std::vector<std::pair<TransformCase, std::int64_t>> cases = {
      {{{"data", u8, {1, 28, 28}}, {.scale = {1.0 / 256}}}, 2201},
      {{{"data", u8, {3, 32, 32}}, augment}, 731},
      {{{"data", u8, {3, 64, 60}}, to_half}, 301},
      {{{"data", u8, {32, 32, 3}}, from_hwc}, 203},
      {{{"data", f32, {39}}, {}}, 17'003},
      {{{"data", f32, {39}}, {.mean = columns, .scale = columns}}, 17'003},
      {{{"data", f32, {2}}, {}}, 40'003},
      {{{"data", u8, {253}}, {}}, 2503},
      {{{"data", f32, {4100}}, {}}, 539}};
  for (const auto& [entry, batch_size] : cases) {
    const Dataset data = random_bits(entry.stored, batch_size + 45);
    LoaderOptions options{.batch_size = batch_size, .transforms = {entry.transform}};
    const Batch expected = Loader(data, options).next();
    options.device = Device::cuda();
    options.depth = 1;
    const Batch batch = Loader(data, options).next();
    for (const char* field : {"data", "label"}) {
      EXPECT_TRUE(elements<char>(batch[field]) == elements<char>(expected[field])) << entry.name();
    }
  }
}

TEST(GpuBatches, AreThoseOfTheCpuForLinesOfEveryTypeAndOffset) {
  for (const DType out : {DType::u8, DType::f16, DType::bf16, DType::f32}) {
    for (const std::int64_t width : {4, 20, 21}) {
      Transform transform{.dtype = out, .crop = {3, 16, 19, true}, .flip = true};
      if (out != DType::u8) transform.scale = {1e-7, 300};  // past both ends of a half's range
      expect_as_on_the_cpu(random_bits({"data", DType::u8, {2, 70, width}}, 150),
                           {.batch_size = 64, .transforms = {transform}},
                           testing::PrintToString(std::pair(name_of(out), width)));
    }
  }
}

TEST(GpuBatches, HaveOneHotLabelsOfEveryType) {
  for (int index = 0; index <= static_cast<int>(DType::f64); ++index) {
    const auto dtype = static_cast<DType>(index);
    const Dataset labels = from_arrays({Array::own("data", rows_below(100))});
    expect_as_on_the_cpu(labels.cast(dtype <= DType::i64 ? dtype : DType::i64),
                         {.batch_size = 64, .transforms = {{.dtype = dtype, .one_hot = 100}}},
                         std::string(name_of(dtype)));
  }
}

TEST(GpuBatches, MayHaveMoreFieldsThanOneLaunchTakes) {
  for (const std::size_t limit : {0, 300'000}) {
    expect_as_on_the_cpu(many_fields(19, 900), {.batch_size = 50, .memory = {.bytes = limit}}, "");
  }
}

TEST(GpuBatches, AreStagedWholeFromWideRows) {
  const Dataset data = zip(random_bits({"data", DType::u8, {531}}, 900),
                           random_bits({"mask", DType::u8, {1000}}, 900).select({"mask"}));
  expect_as_on_the_cpu(data, {.batch_size = 64, .placement = Placement::streamed}, "streamed");
  expect_as_on_the_cpu(data, {.batch_size = 64, .memory = {.bytes = 1'500'000}}, "partly");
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
    EXPECT_THAT([&] { return loader.next(); }, fails_with<DataError>("sample 5", "is 5"));
    EXPECT_THAT([&] { return loader.next(); },
                testing::Throws<RowError>(testing::Property(&RowError::row, 2)));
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
