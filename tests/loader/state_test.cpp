#include <atomic>
#include <iterator>
#include <sstream>

#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

// Formats 1 and 2. Every later release must load them.
constexpr std::string_view kSavedState =
    "stoker-state 1 rows=100 schema=6968097cb309e588 seed=7 order=shuffle epoch=2 sample=30 "
    "check=615924dd7247f442";
constexpr std::string_view kSavedState2 =
    "stoker-state 2 rows=100 schema=6968097cb309e588 selection=all seed=7 order=shuffle epoch=2 "
    "sample=30 check=c761cd12e2ec64ef";

TEST(State, HasItsDocumentedFormatAndCountsOnlyWhatWasDelivered) {
  Loader loader(numbered(100), {.batch_size = 10, .seed = 7, .depth = 8, .threads = 2});
  for (int step = 0; step < 23; ++step) checked_rows(loader.next());
  EXPECT_EQ(loader.save_state(), kSavedState2);

  const Rows rest = epoch_rows(loader);
  for (const std::string_view state : {kSavedState, kSavedState2}) {
    Loader resumed(numbered_source(100), {.batch_size = 3, .seed = 7});
    resumed.load_state(std::string(state) + "\r\n");
    EXPECT_EQ(epoch_rows(resumed), rest);
  }
}

// Worked out from docs/reference/order.md alone.
TEST(State, HasItsDocumentedKeysForDraws) {
  constexpr std::string_view kState =
      "stoker-state 2 rows=5 schema=6968097cb309e588 selection=all seed=7 order=shuffle "
      "mixture=568c9539cdee28ad weights=c52c5ee71340ac22 epoch_size=40 epoch=2 sample=30 "
      "check=716fd7e9d58c3963";
  Loader loader(mix({numbered(2), numbered(3)}, {1, 3}),
                {.batch_size = 10, .seed = 7, .weights = {1, 0, 2.5, 4, 1}, .epoch_size = 40});
  loader.load_state(kState);
  EXPECT_EQ(loader.position(), (Position{2, 30}));
  EXPECT_EQ(loader.save_state(), kState);
}

// The first release wrote the state, and then the rows that it went on to deliver.
TEST(State, OfTheFirstReleaseResumesExactly) {
  std::istringstream file(contents_of(STOKER_TEST_INPUTS "/state-1.txt"));
  std::string state;
  std::getline(file, state);
  Loader loader(numbered(100).split(0.5, 1).first, {.batch_size = 7, .seed = 3});
  loader.load_state(state);
  Rows labels;
  for (int step = 0; step < 8; ++step) {
    const Batch batch = loader.next();
    std::ranges::copy(elements<std::int64_t>(batch["label"]), std::back_inserter(labels));
  }
  EXPECT_EQ(labels, Rows(std::istream_iterator<std::int64_t>(file), {}));
  // It does not say which rows it was of, so it loads into any as many.
  EXPECT_NO_THROW(Loader(numbered(50), {.batch_size = 7, .seed = 3}).load_state(state));
}

TEST(State, OfOneSplitIsRefusedByAnother) {
  const auto state_of = [](const Dataset& data) {
    return Loader(data, {.batch_size = 1}).save_state();
  };
  const Dataset all = numbered(100);
  const Dataset halves = concat({numbered(50), numbered(50)});
  const std::vector<Dataset> choices = {
      all.split(0.5, 1).first,
      all.split(0.5, 1).second,
      all.split(0.5, 2).first,
      zip(numbered(50).select({"data"}), all.slice(2, 52).select({"label"})),
      all.slice(0, 50),
      all.slice(1, 51),
      halves.slice(50, 100),
      concat({all.slice(0, 49), all.subset({7})})};
  for (const Dataset& saved : choices) {
    for (const Dataset& other : choices) {
      const auto load = [&] { Loader(other, {.batch_size = 5}).load_state(state_of(saved)); };
      if (&saved != &other) {
        EXPECT_THAT(load, fails_with<DataError>("selection", "same split"));
      }
    }
  }
  EXPECT_EQ(state_of(numbered_source(100).split(0.5, 1).first), state_of(choices[0]));
  EXPECT_EQ(state_of(all.slice(1, 3)), state_of(all.subset({1, 2})));
  EXPECT_THAT(state_of(all.slice(1, 3)), testing::HasSubstr("selection=40714724c4c0692b"));
  EXPECT_NE(state_of(numbered_source(1LL << 50).split(0.5, 1).first),
            state_of(numbered_source(1LL << 50).split(0.5, 2).first));
}

TEST(State, IsResumedWithoutReadingWhatCameBefore) {
  std::atomic<int> reads = 0;
  const Dataset data = numbered_source(1'000'000'000, [&](std::int64_t /*row*/) { ++reads; });
  Loader saved(data, {.batch_size = 1000, .threads = 0});
  saved.seek({900, 999'999'990});
  Loader resumed(data, {.batch_size = 1000, .threads = 0});
  resumed.load_state(saved.save_state());
  EXPECT_EQ(resumed.next().size(), 10);
  EXPECT_EQ(reads, 10);
}

TEST(State, OfAnotherJobIsRefused) {
  const auto load_into = [](const Dataset& data, const LoaderOptions& options) {
    return [=] { Loader(data, options).load_state(kSavedState); };
  };
  EXPECT_THAT(load_into(numbered(99), {.batch_size = 1, .seed = 7}), fails_with<DataError>("rows"));
  EXPECT_THAT(load_into(numbered(100), {.batch_size = 1}), fails_with<DataError>("`seed`"));
  EXPECT_THAT(load_into(numbered(100), {.batch_size = 1, .order = Order::blocks, .seed = 7}),
              fails_with<DataError>("blocks:256"));
  EXPECT_THAT(load_into(numbered(100).cast(DType::f64), {.batch_size = 1, .seed = 7}),
              fails_with<DataError>("schema"));
}

TEST(State, WithAnyDamageIsRefused) {
  Loader loader(numbered(100), {.batch_size = 1, .seed = 7});
  for (std::size_t at = 0; at < kSavedState.size(); ++at) {
    std::string altered(kSavedState);
    altered[at] ^= 1;
    EXPECT_THROW(loader.load_state(altered), DataError);
    EXPECT_THROW(loader.load_state(kSavedState.substr(0, at)), DataError);
  }
  EXPECT_THAT(
      [&] {
        loader.load_state(
            "stoker-state 3 rows=100 schema=6968097cb309e588 seed=7 order=shuffle epoch=2 "
            "sample=30 check=66c32500f6b94b6c");
      },
      fails_with<DataError>("later release"));
  EXPECT_EQ(loader.position(), Position{});
}

}  // namespace
}  // namespace stoker::test
