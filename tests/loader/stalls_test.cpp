// Statistics on an asynchronous device, by the imaginary clock of a back end that any machine has.
#include "loader/batch_cursor.hpp"
#include "support/late_backend.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

// The seconds that each stage takes for one step. They dwarf the time that the test really takes.
struct Costs {
  double read = 0;
  double copy = 0;
  double train = 0;
  double launch = 0;
  double kernel = 0;
  int steps_between_syncs = 400;
};

Stats stats_given(Costs costs, Placement placement = Placement::streamed, bool aside = false) {
  const auto backend = std::make_shared<LateBackend>();
  const Stream other = backend->make_stream();
  const StreamView reader = aside ? other.get() : nullptr;
  backend->copy_seconds = costs.copy;
  backend->launch_seconds = costs.launch;
  backend->kernel_seconds = costs.kernel;
  BatchCursor cursor(
      numbered_source(1, [&](std::int64_t /*row*/) { backend->spend_on_host(costs.read); }),
      {.batch_size = 1, .placement = placement, .threads = 0}, backend);
  for (int step = 0; step < 400; ++step) {
    const Batch batch = cursor.next();
    if (aside) batch.use_on(reader);
    backend->launch(
        reader, [] {}, costs.train);
    if ((step + 1) % costs.steps_between_syncs == 0) backend->synchronize(reader);
  }
  return cursor.stats();
}

TEST(Stalls, OfAStreamThatWaitsForCopiesAreTheBuses) {
  const Stats stats = stats_given({.read = 200, .copy = 400, .train = 100});
  EXPECT_EQ(stats.bottleneck, Stage::copying);
  EXPECT_NEAR(stats.waiting_share, 0.75, 0.01);
}

TEST(Stalls, OfAStreamThatRunsDryAreTheSources) {
  for (const bool aside : {false, true}) {
    const Stats stats =
        stats_given({.read = 400, .copy = 50, .train = 200}, Placement::streamed, aside);
    EXPECT_EQ(stats.bottleneck, Stage::reading);
    EXPECT_NEAR(stats.waiting_share, 0.5, 0.01);
  }
}

TEST(Stalls, OfAHostThatIsAheadOfABusyStreamAreNone) {
  for (const Placement placement : {Placement::streamed, Placement::resident}) {
    for (const bool aside : {false, true}) {
      const Stats stats = stats_given({.read = 100, .copy = 100, .train = 400}, placement, aside);
      EXPECT_EQ(stats.bottleneck, Stage::caller);
      EXPECT_LT(stats.waiting_share, 0.01);
      EXPECT_NEAR(stats.seconds, 400 * 400, 1000);
    }
  }
}

TEST(Stalls, AfterTheHostHasWaitedCountOnce) {
  const Stats stats =
      stats_given({.train = 400, .launch = 60, .steps_between_syncs = 100}, Placement::resident);
  EXPECT_THAT(stats.reading_wait_seconds, testing::AllOf(testing::Gt(0), testing::Le(4 * 3 * 60)));
}

// Three slots take turns, so a batch comes every 400 seconds.
TEST(Stalls, ForASlowKernelCountHoweverFarAheadTheHostIs) {
  const Stats stats = stats_given({.train = 100, .kernel = 1100}, Placement::resident);
  EXPECT_EQ(stats.bottleneck, Stage::reading);
  EXPECT_GT(stats.waiting_share, 0.7);
}

}  // namespace
}  // namespace stoker::test
