#include <atomic>

#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

TEST(Cache, ReadsEachRowOnceForAllLoadersAndViews) {
  for (const auto& make : {numbered_source, numbered_samples, numbered_stream}) {
    std::atomic<int> reads = 0;
    const Dataset data = make(700, [&](std::int64_t /*row*/) { ++reads; }).cache().cache();
    EXPECT_EQ(data.size(), 700);
    EXPECT_EQ(values_of(data.slice(3, 9), "label"), (Values{3, 4, 5, 6, 7, 8}));
    for (const int threads : {0, 2}) {
      Loader loader(data, {.batch_size = 64, .threads = threads});
      EXPECT_THAT(epoch_rows(loader), testing::UnorderedElementsAreArray(rows_below(700)));
    }
    EXPECT_EQ(reads, 700);
  }
}

TEST(Cache, NoLongerNeedsTheFileAndKeepsItsStates) {
  const Folder folder;
  write_csv(numbered(40), folder / "a.csv");
  const Dataset half = open_csv(folder / "a.csv").split(0.5).first;
  const Values expected = values_of(half);
  const std::string state = Loader(half, {.batch_size = 1}).save_state();
  const Dataset data = half.cache();
  folder.write("a.csv", "");
  EXPECT_EQ(values_of(data), expected);
  EXPECT_EQ(Loader(data, {.batch_size = 1}).save_state(), state);
}

TEST(Cache, HoldsAStreamOfManyBlocks) {
  constexpr std::int64_t kWidth = 1 << 20;
  const Dataset data = numbered_stream(21)
                           .map({{"wide", DType::f32, {kWidth}}},
                                [](const Sample& in, Sample& out) {
                                  out.set<float>("wide").back() = in.get<float>("data")[0];
                                })
                           .cache();
  ASSERT_EQ(data.size(), 21);
  for (std::int64_t row = 0; row < 21; ++row) {
    const Sample sample = data.read(row);
    EXPECT_EQ(sample.get<float>("wide").back(), 10 * row);
  }
}

TEST(Cache, ReportsProgressAndTakesEmptyData) {
  for (const Dataset& data : {numbered_source(300), numbered_stream(300)}) {
    std::pair<std::int64_t, std::int64_t> latest;
    static_cast<void>(data.cache([&](auto done, auto total) { latest = {done, total}; }));
    EXPECT_THAT(latest, testing::Pair(300, 300));
  }
  EXPECT_EQ(numbered_source(0).cache().size(), 0);
  EXPECT_EQ(numbered_stream(0).cache().size(), 0);
}

TEST(Cache, RefusesWhatNoMemoryHolds) {
  EXPECT_THAT([] { return numbered_source(std::int64_t{1} << 59).cache(); },
              fails_with<DeviceError>("do not fit", "fewer rows"));
}

}  // namespace
}  // namespace stoker::test
