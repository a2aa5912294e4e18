#include "loader/memory_plan.hpp"

#include "loader/stored_form.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

// A user's source, of whose cost nothing is known.
struct Opaque final : Source {
  explicit Opaque(Dataset shown) : data(std::move(shown)) {}
  const Schema& schema() const override { return data.schema(); }
  std::int64_t size() const override { return data.size(); }
  void read(std::span<const std::int64_t> /*rows*/, Columns /*out*/) const override {}
  Dataset data;
};

MemoryPlan streamed_to_a_gpu(const Dataset& data, const Transform& transform, int cores = 2) {
  const LoaderOptions options{.batch_size = 128, .placement = Placement::streamed};
  return plan_memory({.data = data,
                      .options = options,
                      .transforms = stored_form(data, {.transforms = {transform}}).transforms,
                      .on_host = false,
                      .shares_host_memory = false,
                      .memory = {std::size_t{80} << 30, std::size_t{80} << 30},
                      .cores = cores});
}

TEST(MemoryPlan, SizesAStreamedRunByTheBytesThatTravel) {
  const Dataset data = random_bits({"data", DType::u8, {1024}}, 20'000).select({"data"});
  for (const DType dtype : {DType::u8, DType::f32}) {
    EXPECT_EQ(streamed_to_a_gpu(data, {.dtype = dtype}).slot.staging_bytes, 8 << 20);
  }
  EXPECT_EQ(streamed_to_a_gpu(data, {.dtype = DType::f64}).slot.output_bytes, 32 << 20);
}

TEST(MemoryPlan, KeepsTheRunsOfASlowSourceShort) {
  const Dataset data = random_bits({"data", DType::u8, {1024}}, 20'000).select({"data"});
  EXPECT_EQ(
      streamed_to_a_gpu(std::make_shared<Opaque>(data), {.dtype = DType::f32}).slot.output_bytes,
      4 << 20);
}

TEST(MemoryPlan, HasAsManyWorkersAsTheMachineAllows) {
  for (const auto& [cores, workers] : {std::pair{1, 1}, {2, 1}, {16, 15}, {224, 32}}) {
    EXPECT_EQ(streamed_to_a_gpu(numbered(10), {}, cores).threads, workers);
  }
}

}  // namespace
}  // namespace stoker::test
