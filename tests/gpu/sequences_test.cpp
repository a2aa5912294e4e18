#include "support/sequences.hpp"
#include "gpu/support.hpp"

namespace stoker::test {
namespace {

TEST(GpuSequences, ArePaddedAndConvertedAsOnTheCpu) {
  for (int number = 0; const auto& [name, data, transform] : padding_cases()) {
    const bool resident = number++ % 7 < 3;  // out of step with the paddings and the dtypes
    expect_as_on_the_cpu(data,
                         {.batch_size = 3,
                          .transforms = {transform},
                          .placement = resident ? Placement::resident : Placement::streamed},
                         name);
  }
}

TEST(GpuSequences, TokensAreWidenedAsOnTheCpu) {
  for (const DType from : {DType::u16, DType::i16, DType::u32, DType::i32}) {
    for (const DType to : {DType::i32, DType::i64}) {
      for (const std::int64_t length : {64, 33}) {
        const Dataset tokens = random_bits({"data", from, {}}, 700).select({"data"});
        expect_as_on_the_cpu(tokens.windows({.length = length, .shift = 1}),
                             {.batch_size = 4,
                              .transforms = {{.dtype = to}, {.field = "label", .dtype = to}},
                              .placement = Placement::streamed},
                             std::string(name_of(from)));
      }
    }
  }
}

TEST(GpuSequences, ALongOneMakesTheRingGrow) {
  const Dataset data =
      samples_by({{"data", DType::u8, {kVariable}}}, 9, [](std::int64_t row, Sample& out) {
        out.set<std::uint8_t>("data", {row == 5 ? 100'000 : 1 + row}).back() = 7;
      });
  expect_as_on_the_cpu(data, {.batch_size = 2, .placement = Placement::streamed}, "");
}

TEST(GpuSequences, GiveBackWhatShorterBatchesTookOfALimit) {
  expect_as_on_the_cpu(ever_longer(),
                       {.batch_size = 1,
                        .order = Order::sequential,
                        .placement = Placement::streamed,
                        .memory = {.bytes = 1'500'000}},
                       "");
}

TEST(GpuSequences, OfOneLengthGoInAGraph) {
  const Dataset data = zip(ragged(counting({3, 0, 70, 5, 9, 1})), numbered(6).select({"label"}));
  const Transform fixed{.dtype = DType::i64,
                        .padding = {.length = 40, .value = -100, .truncate = true}};
  // Whichever field is last moves the counter on.
  for (const Dataset& fields : {data, data.select({"label", "data"})}) {
    expect_graph_as_on_the_cpu(fields, {.batch_size = 3, .transforms = {fixed}},
                               {"data", "data_length", "label"});
  }
  const auto stream = make_stream();
  const LoaderOptions options{.batch_size = 3, .device = Device::cuda(), .stream = stream.get()};
  EXPECT_THAT([&] { GraphLoader(data, options); }, fails_with<OptionError>("one shape", "padding"));
}

}  // namespace
}  // namespace stoker::test
