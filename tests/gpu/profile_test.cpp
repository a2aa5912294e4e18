// What the kernel spends on an element of `data`, as a simulator counts it when asked to profile.
#include <array>

#include "gpu/support.hpp"

namespace stoker::test {
namespace {

struct Cost {
  double instructions;
  double sector_bytes;  // the memory traffic, which is least where accesses coalesce
};

// Over a warm resident epoch, with labels and idle threads.
Cost cost_of(const Field& field, std::int64_t rows, std::int64_t batch_size,
             const Transform& transform) {
  Loader loader(random_bits(field, rows),
                {.batch_size = batch_size, .transforms = {transform}, .device = Device::cuda()});
  const auto counts_after_epoch = [&] {
    for (const Batch& batch : loader.epoch()) EXPECT_EQ(batch.size(), batch_size);
    check(cudaDeviceSynchronize());
    return std::array{counter("instructions"), counter("sector_bytes"), counter("requested_bytes")};
  };
  const std::array before = counts_after_epoch();
  const std::array after = counts_after_epoch();
  const auto each = [&](int i) {
    return static_cast<double>(after[i] - before[i]) /
           static_cast<double>(rows * elements_of(field));
  };
  std::printf("an element takes %.1f instructions and %.2f bytes of sectors; coalescing is %.2f\n",
              each(0), each(1), each(2) / each(1));
  return {each(0), each(1)};
}

// `released` is what release 5addd30 took.
void expect_within(Cost cost, double share, Cost released) {
  EXPECT_THAT(cost.instructions,
              testing::AllOf(testing::Gt(0), testing::Le(share * released.instructions)));
  EXPECT_LE(cost.sector_bytes, released.sector_bytes);
}

TEST(Profiled, Mnist) {
  expect_within(cost_of({"data", DType::u8, {1, 28, 28}}, 12'000, 100, {.scale = {1.0 / 256}}), 0.6,
                {41.6, 5.77});
}

TEST(Profiled, CifarWithAugmentation) {
  const Transform augment{.mean = {125, 123, 114},
                          .scale = {0.016, 0.017, 0.015},
                          .crop = {.pad = 4, .random = true},
                          .flip = true};
  expect_within(cost_of({"data", DType::u8, {3, 32, 32}}, 3072, 128, augment), 0.4, {116.5, 7.01});
}

TEST(Profiled, NarrowRowsCopied) {
  expect_within(cost_of({"data", DType::f32, {39}}, 204'800, 1024, {}), 0.6, {59.6, 10.61});
}

TEST(Profiled, NarrowRowsNormalised) {
  const std::vector<double> columns(39, 2);
  expect_within(
      cost_of({"data", DType::f32, {39}}, 204'800, 1024, {.mean = columns, .scale = columns}), 0.6,
      {102.9, 21.37});
}

}  // namespace
}  // namespace stoker::test
