#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "order/alias_table.hpp"
#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

Values counts_of_draws(const Values& weights, std::int64_t draws) {
  Loader loader(numbered(std::ssize(weights)).select({"label"}),
                {.batch_size = 10'000, .seed = 3, .weights = weights, .epoch_size = draws / 2});
  Values counts(weights.size());
  for (int epoch = 0; epoch < 2; ++epoch) {
    for (const Batch& batch : loader.epoch()) {
      for (const std::int64_t row : elements<std::int64_t>(batch["label"])) ++counts[row];
    }
  }
  return counts;
}

// By how many deviations the chi-squared statistic is off what chance would give. Rows that expect
// fewer than ten draws are counted together.
double chi_squared_deviations(const Values& counts, const Values& weights) {
  const double scale =
      std::reduce(counts.begin(), counts.end()) / std::reduce(weights.begin(), weights.end());
  std::vector<std::pair<double, double>> cells(1);
  for (std::size_t row = 0; row < counts.size(); ++row) {
    auto& [seen, expected] = weights[row] * scale < 10 ? cells[0] : cells.emplace_back();
    seen += counts[row];
    expected += weights[row] * scale;
  }
  double statistic = 0;
  double freedom = -1;
  for (const auto& [seen, expected] : cells) {
    if (expected == 0) continue;
    statistic += (seen - expected) * (seen - expected) / expected;
    ++freedom;
  }
  return std::abs(statistic - freedom) / std::sqrt(2 * freedom);
}

// In no order, and evenly spread over that many powers of ten.
Values weights_spanning(double orders, std::size_t count) {
  Values weights(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto place = static_cast<double>(i * 7919 % count);
    weights[i] = std::pow(10, -orders * place / static_cast<double>(count - 1));
  }
  return weights;
}

TEST(Weights, PassAChiSquaredTest) {
  for (const double orders : {0, 1, 3, 12}) {
    Values weights = weights_spanning(orders, 1000);
    const Values counts = counts_of_draws(weights, 2'000'000);
    EXPECT_LT(chi_squared_deviations(counts, weights), 3.5) << orders;

    // The test can tell: it refuses weights of which every other is off by a tenth.
    for (std::size_t row = 0; row < weights.size(); row += 2) weights[row] *= 1.1;
    EXPECT_GT(chi_squared_deviations(counts, weights), 20) << orders;
  }
}

// No number of draws would show the chance of the lightest rows, but the table does.
TEST(Weights, KeepTheirProportionsOverTwelveOrders) {
  for (const std::size_t count : {2, 13, 1000, 100'000}) {
    const Values weights = weights_spanning(12, count);
    std::vector<std::uint64_t> table(count);
    build_alias_table(weights, table.data());
    const std::uint64_t mask = alias_mask_for(count);
    std::vector<long double> masses(count);
    for (std::size_t row = 0; row < count; ++row) {
      const long double kept = std::ldexp(static_cast<long double>(table[row] & ~mask), -64);
      masses[row] += kept;
      masses[table[row] & mask] += 1 - kept;
    }
    const double mean = std::reduce(weights.begin(), weights.end()) / static_cast<double>(count);
    double worst = 0;
    for (std::size_t row = 0; row < count; ++row) {
      worst = std::max(worst, std::abs(static_cast<double>(masses[row]) * mean / weights[row] - 1));
    }
    EXPECT_LT(worst, 0.002) << count;
  }
}

TEST(Weights, OfZeroAreNeverDrawnAndTheirScaleIsFree) {
  for (const double unit : {5e-324, 1.0, 8e307}) {
    const Values counts = counts_of_draws({0, unit, -0.0, 2 * unit, 0, 2 * unit, 0}, 100'000);
    EXPECT_THAT(counts, testing::ElementsAre(0, testing::DoubleNear(20'000, 500), 0,
                                             testing::DoubleNear(40'000, 600), 0,
                                             testing::DoubleNear(40'000, 600), 0));
  }
}

TEST(Weights, ThatAreWrongNameTheRow) {
  const auto loading = [](const Values& weights, const Dataset& data = numbered(3)) {
    return [=] { return Loader(data, {.batch_size = 1, .shuffle_window = 2, .weights = weights}); };
  };
  EXPECT_THAT(loading({1, -2, 1}), fails_with<OptionError>("`weights`", "-2 for row 1"));
  EXPECT_THAT(loading({1, 1, NAN}), fails_with<OptionError>("nan for row 2"));
  EXPECT_THAT(loading({INFINITY, 1, 1}), fails_with<OptionError>("inf for row 0"));
  EXPECT_THAT(loading({0, 0, 0}), fails_with<OptionError>("0 for every row from 0 to 2"));
  EXPECT_THAT(loading({1, 1}), fails_with<OptionError>("none for row 2"));
  EXPECT_THAT(loading({1, 1, 1, 1}), fails_with<OptionError>("no row 3"));
  EXPECT_THAT(loading({1, 0, 0}, mix({numbered(1), numbered(2)}, {1, 1})),
              fails_with<OptionError>("from 1 to 2, a part"));
  EXPECT_THAT(loading({1, 1, 1}, numbered_stream(3)), fails_with<OptionError>("forwards only"));
  EXPECT_THAT(
      [] { return Loader(numbered(1), {.batch_size = 1, .order = Order::blocks, .weights = {1}}); },
      fails_with<OptionError>("`order`"));
  EXPECT_THAT([] { return Loader(numbered(3), {.batch_size = 1, .epoch_size = 2}); },
              fails_with<OptionError>("`epoch_size`", "mix"));
}

TEST(Weights, AndTheEpochSizeAreInTheState) {
  const LoaderOptions options{.batch_size = 2, .weights = {1, 2, 3}, .epoch_size = 10};
  Loader loader(numbered(3), options);
  EXPECT_EQ(loader.steps_per_epoch(), 5);
  const auto resuming = [state = loader.save_state()](const Values& weights, std::int64_t size) {
    return [=] {
      Loader(numbered(3), {.batch_size = 1, .weights = weights, .epoch_size = size})
          .load_state(state);
    };
  };
  EXPECT_NO_THROW(resuming({1, 2, 3}, 10)());
  EXPECT_THAT(resuming({1, 3, 2}, 10), fails_with<DataError>("`weights`"));
  EXPECT_THAT(resuming({}, 0), fails_with<DataError>("`weights`"));
  EXPECT_THAT(resuming({1, 2, 3}, 0), fails_with<DataError>("`epoch_size`"));
  EXPECT_THAT([&] { loader.load_state(Loader(numbered(3), {.batch_size = 1}).save_state()); },
              fails_with<DataError>("`weights`"));
}

Dataset with_labels(const std::vector<std::int8_t>& labels) {
  return from_arrays({Array::own("label", labels)});
}

TEST(BalancedWeights, GiveEveryClassTheSameTotalWithinEachPart) {
  const Dataset lopsided = with_labels({5, -1, 5, 5, 0, 5, 0});
  EXPECT_EQ(balanced_weights(lopsided), (Values{0.25, 1, 0.25, 0.25, 0.5, 0.25, 0.5}));
  EXPECT_EQ(balanced_weights(mix({with_labels({5, 5, 0}), with_labels({5, 0})}, {1, 1})),
            (Values{0.5, 0.5, 1, 1, 1}));
}

TEST(BalancedWeights, NeedAClassForEveryRow) {
  const auto balancing = [](const Dataset& data) { return [=] { return balanced_weights(data); }; };
  EXPECT_THAT(balancing(numbered(3).select({"data"})), fails_with<OptionError>("label"));
  EXPECT_THAT(balancing(numbered(3).select({"data"}).rename("data", "label")),
              fails_with<OptionError>("one integer"));
  EXPECT_THAT(balancing(numbered_stream(3)), fails_with<OptionError>("forwards only"));
  const Folder folder;
  const auto path = folder.write("a.csv", numbered_csv(9, [](auto row) { return row == 4; }));
  EXPECT_THAT(balancing(open_csv(path)), fails_with<RowError>("line 6"));
}

}  // namespace
}  // namespace stoker::test
