#include "support/pictures.hpp"
#include "gpu/support.hpp"

namespace stoker::test {
namespace {

TEST(GpuPictures, OfOneSizeAreResizedOnTheDeviceAsOnTheCpu) {
  for (int number = 0; const auto& [field, transform] : resize_cases()) {
    const Placement placement = ++number % 2 == 0 ? Placement::streamed : Placement::resident;
    expect_as_on_the_cpu(random_bits(field, 7),
                         {.batch_size = 3, .transforms = {transform}, .placement = placement},
                         std::to_string(number));
  }
}

TEST(GpuPictures, StayResidentAsStored) {
  const Loader loader(random_bits({"data", DType::u8, {3, 8, 8}}, 5000),
                      {.batch_size = 2,
                       .transforms = {{.resize = {.height = 64, .width = 64, .random = true}}},
                       .device = Device::cuda(),
                       .memory = {.bytes = 4 << 20}});
  EXPECT_EQ(loader.plan().placement, Placement::resident);
}

TEST(GpuPictures, OfAnySizesGiveTheCpusViews) {
  const Folder folder;
  const Dataset data = as_class_folders(folder, "any", some_pictures(7));
  const Transform training{
      .mean = {1, 2, 3}, .flip = true, .resize = {.height = 16, .width = 20, .random = true}};
  Transform second = training;
  second.output = "second";
  for (const Dataset& each : {data, data.resize({.height = 24, .width = 24})}) {
    expect_as_on_the_cpu(each, {.batch_size = 3, .transforms = {training, second}}, "views");
  }
  expect_as_on_the_cpu(
      data,
      {.batch_size = 3,
       .transforms = {{.crop = {12, 12}, .flip = true, .resize = {.short_side = 14}}},
       .placement = Placement::resident},
      "resident");
}

TEST(GpuPictures, AreResizedInAGraphWhicheverFieldComesLast) {
  const Dataset data = random_bits({"data", DType::u8, {3, 9, 9}}, 12);
  const LoaderOptions options{
      .batch_size = 4,
      .transforms = {{.flip = true, .resize = {.height = 33, .width = 8, .random = true}}}};
  for (const Dataset& fields : {data, data.select({"label", "data"}), data.select({"data"})}) {
    expect_graph_as_on_the_cpu(fields, options, {"data"});
  }
}

}  // namespace
}  // namespace stoker::test
