#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "support/random_stack.hpp"

namespace stoker::test {
namespace {

Rows first_rows(const Dataset& data, LoaderOptions options, std::size_t count, Position from = {}) {
  options.batch_size = 997;
  Loader loader(data, options);
  loader.seek(from);
  Rows rows;
  while (rows.size() < count) std::ranges::copy(loader.next().rows(), std::back_inserter(rows));
  rows.resize(count);
  return rows;
}

// The most by which any part is off its share, over any stretch of 20,000 positions or fewer.
double worst_lead(const Values& shares, Position from = {}) {
  constexpr std::int64_t kPartSize = 5;
  const Dataset data = mix(std::vector(shares.size(), numbered(kPartSize)), shares);
  const Rows rows = first_rows(data, {.epoch_size = 1234}, 20'000, from);
  const double sum = std::reduce(shares.begin(), shares.end());
  double worst = 0;
  for (std::int64_t part = 0; part < std::ssize(shares); ++part) {
    double lead = 0;
    double least = 0;
    double most = 0;
    for (const std::int64_t row : rows) {
      lead += (row / kPartSize == part ? 1 : 0) - shares[part] / sum;
      least = std::min(least, lead);
      most = std::max(most, lead);
    }
    worst = std::max(worst, most - least);
  }
  return worst;
}

TEST(Mixture, KeepsEachPartNearItsShareOverEveryStretch) {
  EXPECT_LT(worst_lead({0.7, 0.3}), 2);
  EXPECT_LT(worst_lead({1, 1e-4}), 2);
  EXPECT_LT(worst_lead({5, 3, 2}, {1'000'000'000'000, 7}), 4);
  EXPECT_LT(worst_lead({1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89}), 7);
  EXPECT_LT(worst_lead({1, 1e-30}), 1e-9);
  Dice dice(1);
  for (int trial = 0; trial < 30; ++trial) {
    Values shares(dice.between(3, trial == 0 ? 300 : 20));
    for (double& share : shares) share = std::pow(1.01, dice.between(0, 500));
    EXPECT_LT(worst_lead(shares), 7) << testing::PrintToString(shares);
  }
}

// Turns at regular intervals would fall in step with the ranks.
TEST(Mixture, GivesEveryRankItsShareOfEachPart) {
  for (const auto& [major, batch_size] : {std::pair{1, 1}, {2, 3}, {7, 4}, {15, 8}}) {
    const Dataset data = mix({numbered(1), numbered(1)}, {1, static_cast<double>(major)});
    const Rows rows = first_rows(data, {.epoch_size = 96'000}, 96'000);
    Values counts(6);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      counts[i / batch_size % 6] += rows[i] == 0 ? 1 : 0;
    }
    const double share = 16'000.0 / (1 + major);
    EXPECT_THAT(counts, testing::Each(testing::DoubleNear(share, 4 * std::sqrt(share)))) << major;
    EXPECT_NE(rows, first_rows(data, {.seed = 1, .epoch_size = 96'000}, 96'000));
  }
}

TEST(Mixture, GoesThroughAllOfAPartBeforeItRepeatsARow) {
  const Dataset data = mix({numbered(700), numbered(30), numbered(4)}, {1, 3, 0});
  for (const Order order : {Order::shuffle, Order::blocks, Order::sequential}) {
    Rows small = first_rows(data, {.order = order, .block_size = 4, .epoch_size = 77}, 1200);
    std::erase_if(small, [](std::int64_t row) { return row < 700; });
    ASSERT_EQ(small.size(), 900);
    std::set<Rows> laps;
    for (auto lap = small.begin(); lap != small.end(); lap += 30) {
      const std::set distinct(lap, lap + 30);
      EXPECT_EQ(distinct.size(), 30);
      EXPECT_EQ(*distinct.rbegin(), 729);
      laps.emplace(lap, lap + 30);
    }
    EXPECT_EQ(laps.size(), order == Order::sequential ? 1 : 30);
  }
}

TEST(Mixture, OfMixturesCountsTheirParts) {
  const Dataset one = numbered(10);
  EXPECT_EQ(first_rows(mix({mix({one, one}, {1, 3}), one}, {1, 1}), {}, 500),
            first_rows(mix({one, one, one}, {1, 3, 4}), {}, 500));
}

TEST(Mixture, KeepsItsSharesWhateverTheWeightsWithin) {
  const Rows rows =
      first_rows(mix({numbered(2), numbered(2)}, {1, 3}), {.weights = {900, 0, 1, 2}}, 12'000);
  EXPECT_EQ(std::ranges::count(rows, 0), 3000);
  EXPECT_EQ(std::ranges::count(rows, 1), 0);
  EXPECT_NEAR(static_cast<double>(std::ranges::count(rows, 2)), 3000, 200);
}

TEST(Mixture, RefusesWhatWouldLoseOrBreakItsShares) {
  const Dataset one = numbered(10);
  const auto mixing = [&](const Dataset& other, const Values& shares) {
    return [=] { return mix({one, other}, shares); };
  };
  EXPECT_THAT(mixing(one, {1}), fails_with<OptionError>("2 parts and 1 shares"));
  EXPECT_THAT(mixing(one, {1, -1}), fails_with<OptionError>("part 1 is -1"));
  EXPECT_THAT(mixing(one, {NAN, 1}), fails_with<OptionError>("part 0 is nan"));
  EXPECT_THAT(mixing(one, {0, 0}), fails_with<OptionError>("every share is 0"));
  EXPECT_THAT(mixing(one.slice(0, 0), {1, 1}), fails_with<OptionError>("part 1", "no rows"));
  EXPECT_THAT(mixing(numbered_stream(4), {1, 1}), fails_with<OptionError>("cache it"));
  EXPECT_THAT(mixing(one.select({"data"}), {1, 1}), fails_with<DataError>("mix", "fields"));

  const Dataset both = mix({one, one}, {1, 2}).cast(DType::f32);
  const auto loses = fails_with<OptionError>("lose its shares");
  EXPECT_THAT([&] { return both.slice(0, 5); }, loses);
  EXPECT_THAT([&] { return both.subset({1}); }, loses);
  EXPECT_THAT([&] { return both.split(0.5); }, loses);
  EXPECT_THAT([&] { return concat({one, both}); }, loses);
  const Dataset other = mix({one, one}, {2, 1}).select({"data"}).rename("data", "x");
  EXPECT_THAT([&] { return zip(both, other); }, loses);
}

TEST(Mixture, IsInTheState) {
  const Dataset one = numbered(10);
  const std::string state = Loader(mix({one, one}, {1, 3}), {.batch_size = 1}).save_state();
  const auto resuming = [&](const Dataset& data) {
    return [=] { Loader(data, {.batch_size = 1}).load_state(state); };
  };
  EXPECT_NO_THROW(resuming(mix({one, one}, {0.25, 0.75}))());
  for (const Dataset& other :
       {mix({one, one}, {3, 1}), mix({numbered(9), numbered(11)}, {1, 3}), concat({one, one})}) {
    EXPECT_THAT(resuming(other), fails_with<DataError>("same shares"));
  }
}

}  // namespace
}  // namespace stoker::test
