#include <atomic>

#include "support/samples.hpp"

namespace stoker::test {
namespace {

// Format 1. Every later release must load it.
constexpr std::string_view kSavedState =
    "stoker-state 1 rows=100 schema=6968097cb309e588 seed=7 order=shuffle epoch=2 sample=30 "
    "check=615924dd7247f442";

TEST(State, HasItsDocumentedFormatAndCountsOnlyWhatWasDelivered) {
  Loader loader(numbered(100), {.batch_size = 10, .seed = 7, .depth = 8, .threads = 2});
  for (int step = 0; step < 23; ++step) checked_rows(loader.next());
  EXPECT_EQ(loader.save_state(), kSavedState);

  Loader resumed(numbered_source(100), {.batch_size = 3, .seed = 7});
  resumed.load_state(std::string(kSavedState) + "\r\n");
  EXPECT_EQ(epoch_rows(resumed), epoch_rows(loader));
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
            "stoker-state 2 rows=100 schema=6968097cb309e588 seed=7 order=shuffle epoch=2 "
            "sample=30 check=29a97845350ca427");
      },
      fails_with<DataError>("later release"));
  EXPECT_EQ(loader.position(), Position{});
}

}  // namespace
}  // namespace stoker::test
