#include <algorithm>
#include <cmath>
#include <set>

#include "order/row_order.hpp"
#include "support/samples.hpp"
#include "support/simd_targets.hpp"

namespace stoker::test {
namespace {

Rows order_of(Order order, std::int64_t size, std::uint64_t seed, std::int64_t epoch = 0,
              std::int64_t block_size = 4) {
  Rows rows(size);
  RowOrder(order, size, block_size, key_for(Purpose::order, seed, epoch)).rows_from(0, rows);
  return rows;
}

bool has_each_row_once(const Rows& rows) {
  std::vector<char> seen(rows.size());
  return std::ranges::all_of(rows, [&](std::int64_t row) { return seen.at(row)++ == 0; });
}

// By how many deviations the counts' chi-squared statistic is off what chance would give.
double surprise(const Values& counts, double expected, double freedom) {
  double statistic = 0;
  for (const double count : counts) statistic += (count - expected) * (count - expected) / expected;
  return std::abs(statistic - freedom) / std::sqrt(2 * freedom);
}

TEST(Order, ShuffleAndBlocksArePermutationsAtEverySize) {
  Rows sizes = rows_below(301);
  sizes.erase(sizes.begin());
  for (int k = 9; k <= 20; ++k) sizes.insert(sizes.end(), {(1 << k) - 1, 1 << k, (1 << k) + 1});
  for (const std::int64_t size : sizes) {
    ASSERT_TRUE(has_each_row_once(order_of(Order::shuffle, size, size))) << size;
    ASSERT_TRUE(size > 5000 || has_each_row_once(order_of(Order::blocks, size, size))) << size;
  }
}

TEST(Order, HugeShufflesStayInRangeAndDoNotCollide) {
  for (int k = 21; k <= 60; ++k) {
    for (const std::int64_t offset : {-1, 0, 1}) {
      const std::int64_t size = (std::int64_t{1} << k) + offset;
      Rows rows(500);
      RowOrder(Order::shuffle, size, 1, k).rows_from(size - 500, rows);
      const std::set<std::int64_t> distinct(rows.begin(), rows.end());
      ASSERT_EQ(distinct.size(), rows.size());
      ASSERT_GE(*distinct.begin(), 0);
      ASSERT_LT(*distinct.rbegin(), size);
    }
  }
}

TEST(Order, EveryRowIsEquallyLikelyAtEveryPosition) {
  for (const std::int64_t size : {3, 10, 17, 64}) {
    constexpr int kEpochs = 6000;
    Values counts(size * size);
    for (int epoch = 0; epoch < kEpochs; ++epoch) {
      const Rows rows = order_of(Order::shuffle, size, 1, epoch);
      for (std::int64_t i = 0; i < size; ++i) ++counts[i * size + rows[i]];
    }
    const auto n = static_cast<double>(size);
    EXPECT_LT(surprise(counts, kEpochs / n, n * (n - 1)), 4.5) << size;
  }
}

TEST(Order, NeighboursLandAtEveryDistanceAlike) {
  for (const std::int64_t size : {256, 1000, 4096}) {
    for (const std::int64_t gap : {1, 16, 64}) {
      constexpr int kEpochs = 100;
      Values counts(size - 1);
      for (int epoch = 0; epoch < kEpochs; ++epoch) {
        const Rows rows = order_of(Order::shuffle, size, 2, epoch);
        for (std::int64_t i = 0; i < size; ++i) {
          ++counts[(rows[(i + gap) % size] - rows[i] + size) % size - 1];
        }
      }
      const auto n = static_cast<double>(size);
      EXPECT_LT(surprise(counts, kEpochs * n / (n - 1), n - 2), 4.5) << size << " " << gap;
    }
  }
}

TEST(Order, BatchesOfSortedDataMixTheClasses) {
  for (const std::uint64_t seed : {0, 1, 2}) {
    const Rows rows = order_of(Order::shuffle, 60'000, seed);
    Values counts(6000);
    for (std::size_t i = 0; i < rows.size(); ++i) ++counts[i / 100 * 10 + rows[i] / 6000];
    EXPECT_LT(surprise(counts, 10, 599 * 9), 4.5);
  }
}

TEST(Order, RandomDrawsUniformlyWithReplacement) {
  Values counts(1000);
  for (int epoch = 0; epoch < 50; ++epoch) {
    for (const std::int64_t row : order_of(Order::random, 1000, 4, epoch)) ++counts.at(row);
  }
  EXPECT_LT(surprise(counts, 50, 999), 4.5);
}

TEST(Order, SeedAndEpochDoNotStandInForEachOther) {
  EXPECT_NE(order_of(Order::shuffle, 100, 1, 0), order_of(Order::shuffle, 100, 0, 1));
}

TEST(Order, EverySimdTargetAgreesWithTheScalarOrder) {
  for_each_simd_target([] {
    for (const std::int64_t size : Rows{257, 60'000, 1'000'000'000'000}) {
      const RowOrder order(Order::shuffle, size, 1, 5);
      Rows rows(201);
      order.rows_from(11, rows);
      for (std::int64_t i = 0; i < 201; ++i) ASSERT_EQ(rows[i], order.row_at(11 + i));
    }
  });
}

// Saved states depend on these. They were worked out by a separate program, and may never change.
TEST(Order, IsPinned) {
  const auto first = [](const Dataset& data, const LoaderOptions& options, int epoch = 0) {
    Loader loader(data, options);
    loader.seek({epoch, 0});
    return loader.next().rows();
  };
  EXPECT_EQ(first(numbered(10), {.batch_size = 10}), (Rows{9, 2, 1, 6, 8, 7, 0, 5, 3, 4}));
  EXPECT_EQ(first(numbered(10), {.batch_size = 10}, 1), (Rows{4, 9, 0, 2, 5, 6, 7, 3, 1, 8}));
  EXPECT_EQ(first(numbered_source(60'000), {.batch_size = 8, .seed = 1}),
            (Rows{7805, 17905, 24132, 10333, 20454, 34535, 58650, 13337}));
  EXPECT_EQ(first(numbered_source(1'000'000'000'000), {.batch_size = 3, .seed = 42}, 7),
            (Rows{403490309661, 376650487510, 419340368988}));
  EXPECT_EQ(first(numbered(1000), {.batch_size = 8, .order = Order::random, .seed = 3}),
            (Rows{193, 742, 815, 736, 743, 669, 29, 276}));
  EXPECT_EQ(
      first(numbered(14), {.batch_size = 14, .order = Order::blocks, .seed = 5, .block_size = 4}),
      (Rows{8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3, 12, 13}));
  EXPECT_EQ(first(numbered_stream(10), {.batch_size = 10, .seed = 2, .shuffle_window = 4}),
            (Rows{1, 2, 0, 5, 7, 8, 9, 3, 6, 4}));

  const auto [train, test] = numbered(10).split(0.7, 9);
  EXPECT_EQ(values_of(train, "label"), (Values{8, 5, 2, 4, 6, 1, 0}));
  EXPECT_EQ(values_of(test, "label"), (Values{7, 9, 3}));
}

}  // namespace
}  // namespace stoker::test
