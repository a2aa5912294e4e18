#include <chrono>
#include <thread>

#include "loader/bottleneck.hpp"
#include "support/samples.hpp"

// The pauses here stand for slow work. Nothing waits on them for an order of events.
namespace stoker::test {
namespace {

using std::chrono::milliseconds;

TEST(Stats, BlameASlowSource) {
  const OnRead slowly = [](std::int64_t /*row*/) { std::this_thread::sleep_for(milliseconds(5)); };
  for (const int threads : {0, 1}) {
    Loader loader(numbered_source(40, slowly), {.batch_size = 4, .threads = threads});
    epoch_rows(loader);
    const Stats stats = loader.stats();
    EXPECT_EQ(stats.bottleneck, Stage::reading);
    EXPECT_EQ(stats.batches, 10);
    EXPECT_EQ(stats.samples, 40);
    EXPECT_THAT(testing::PrintToString(stats),
                testing::ContainsRegex("reading is the slow stage: .*`threads`"));
  }
}

TEST(Stats, BlameASlowConsumer) {
  Loader loader(numbered(40), {.batch_size = 4});
  for (const Batch& batch : loader.epoch()) {
    std::this_thread::sleep_for(milliseconds(50 * batch.size()));
  }
  EXPECT_EQ(loader.stats().bottleneck, Stage::caller);
  EXPECT_THAT(testing::PrintToString(loader.stats()), testing::HasSubstr("the caller is the slow"));
}

TEST(Stats, BlameASlowBus) {
  const Stats stats = with_bottleneck(
      {.seconds = 10, .reading_wait_seconds = 1, .copying_wait_seconds = 4}, {}, false);
  EXPECT_EQ(stats.bottleneck, Stage::copying);
  EXPECT_EQ(stats.waiting_share, 0.5);
  EXPECT_THAT(stats.advice, testing::HasSubstr("`memory`"));
}

}  // namespace
}  // namespace stoker::test
