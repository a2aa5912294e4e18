// Loaders of one data set on one GPU.
#include <atomic>
#include <thread>

#include "gpu/support.hpp"

namespace stoker::test {
namespace {

class GpuSharing : public testing::Test {
 protected:
  static constexpr std::int64_t kRows = 20'000;
  static constexpr std::int64_t kBadRow = 77;

  std::unique_ptr<Loader> loader(LoaderOptions options = {}) const {
    options.batch_size = 100;
    options.device = Device::cuda();
    options.threads = 0;
    options.on_bad_row = OnBadRow::replace;
    return std::make_unique<Loader>(data_, options);
  }

  static void expect_an_epoch(Loader& loader) {
    const Rows rows = epoch_rows(loader);
    EXPECT_EQ(rows.size(), kRows);
    EXPECT_THAT(rows, testing::Not(testing::Contains(kBadRow)));
    EXPECT_EQ(loader.bad_rows().size(), 1);
  }

  std::atomic<std::int64_t> reads_ = 0;
  Dataset data_ = numbered_samples(kRows, [this](std::int64_t row) {
    ++reads_;
    if (row == kBadRow) throw DataError("torn");
  });
};

TEST_F(GpuSharing, RowsAreReadOnceAndLastAsLongAsAnyLoader) {
  auto first = loader();
  const std::uint64_t uploaded = is_simulated() ? counter("h2d_bytes") : 0;
  auto second = loader({.seed = 1});
  GraphLoader graph(data_,
                    {.batch_size = 100, .device = Device::cuda(), .on_bad_row = OnBadRow::replace});
  if (is_simulated()) {
    EXPECT_LT(counter("h2d_bytes") - uploaded, kRows);  // a bit for each row, twice
  }
  first.reset();
  expect_an_epoch(*second);
  second.reset();
  expect_an_epoch(*loader());
  EXPECT_EQ(reads_, kRows);
}

TEST_F(GpuSharing, RowsGoWithTheLastLoader) {
  loader().reset();
  if (is_simulated()) {
    EXPECT_EQ(counter("device_bytes"), 0);
  }
  expect_an_epoch(*loader());
  EXPECT_EQ(reads_, 2 * kRows);
}

TEST_F(GpuSharing, EachLoaderKeepsItsOwnOptions) {
  const auto all = loader();
  EXPECT_EQ(loader({.placement = Placement::streamed})->plan().resident_rows, 0);
  const auto small = loader({.memory = {.bytes = 200'000}});
  EXPECT_LE(small->plan().device_bytes, 200'000);
  expect_an_epoch(*small);

  Loader strict(data_, {.batch_size = 100, .order = Order::sequential, .device = Device::cuda()});
  EXPECT_THAT([&] { return strict.next(); }, fails_with<RowError>("torn"));
}

TEST_F(GpuSharing, APartIsSharedOnlyIfNoMoreWouldFit) {
  const auto part = loader({.memory = {.bytes = 200'000}});
  const std::int64_t kept = part->plan().resident_rows;
  ASSERT_THAT(kept, testing::AllOf(testing::Gt(0), testing::Lt(kRows)));
  const std::int64_t before = reads_;
  const auto same = loader({.memory = {.bytes = 200'000}});
  EXPECT_EQ(same->plan().resident_rows, kept);
  EXPECT_EQ(reads_, before);
  EXPECT_EQ(loader()->plan().resident_rows, kRows);
  expect_an_epoch(*same);
}

TEST_F(GpuSharing, APlainSourceIsReadByEachLoaderUntilItIsCached) {
  data_ = numbered_source(kRows, [this](std::int64_t /*row*/) { ++reads_; }).slice(0, 100);
  const std::array both{loader(), loader()};
  EXPECT_EQ(reads_, 200);
  data_ = data_.cache();
  const std::array more{loader(), loader()};
  EXPECT_EQ(reads_, 300);
}

TEST_F(GpuSharing, LoadersMadeAtOnceReadOnce) {
  std::array<std::unique_ptr<Loader>, 3> loaders;
  {
    std::vector<std::jthread> threads;
    threads.reserve(loaders.size());
    for (auto& one : loaders) threads.emplace_back([&] { one = loader(); });
  }
  EXPECT_EQ(reads_, kRows);
  for (const auto& one : loaders) expect_an_epoch(*one);
}

}  // namespace
}  // namespace stoker::test
