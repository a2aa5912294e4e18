// A source that stalls here does so until the test lets it go, so a needless wait is a hang.
#include <unistd.h>

#include <atomic>
#include <future>
#include <thread>

#include "support/samples.hpp"

namespace stoker::test {
namespace {

using namespace std::chrono_literals;

// Holds up the reading of rows from `first_held` on, until it is opened.
struct Gate {
  explicit Gate(std::int64_t first) : first_held(first) {}

  [[nodiscard]] OnRead hook() {
    return [this](std::int64_t row) {
      if (row >= first_held) is_open.wait(false);
    };
  }
  void open() {
    is_open = true;
    is_open.notify_all();
  }

  std::int64_t first_held;
  std::atomic<bool> is_open = false;
};

// A pipe that holds whole lines of `numbered` data, and stays open.
struct OpenPipe {
  explicit OpenPipe(std::int64_t rows) {
    EXPECT_EQ(pipe(ends.data()), 0);
    writer = std::async(std::launch::async, [this, rows] { send(0, rows); });
  }
  ~OpenPipe() {
    close(ends[0]);
    close(ends[1]);
  }
  OpenPipe(const OpenPipe&) = delete;
  OpenPipe& operator=(const OpenPipe&) = delete;

  void send(std::int64_t first, std::int64_t end) const {
    for (std::int64_t row = first; row < end; ++row) {
      const std::string line = std::to_string(10 * row) + ',' + std::to_string(10 * row + 1) + ',' +
                               std::to_string(10 * row + 2) + ',' + std::to_string(row) + '\n';
      EXPECT_EQ(write(ends[1], line.data(), line.size()), line.size());
    }
  }
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(ends[0]); }

  std::array<int, 2> ends{};
  std::future<void> writer;
};

TEST(Waiting, ForAPipeThatStaysOpenEndsWithEachWholeBatch) {
  for (const int threads : {0, 1, 3}) {
    const OpenPipe pipe(8000);
    Loader loader(stream_csv(pipe.path()),
                  {.batch_size = 100, .order = Order::sequential, .threads = threads});
    for (int step = 0; step < 80; ++step) {
      EXPECT_EQ(checked_rows(loader.next()).front(), 100 * step);
    }
    pipe.writer.wait();
    pipe.send(8000, 8001);
    EXPECT_EQ(loader.position(), (Position{0, 8000}));
    if (threads > 0) {
      EXPECT_FALSE(loader.wait_for(1ms));
    }
    pipe.send(8001, 8100);
    EXPECT_EQ(checked_rows(loader.next()).back(), 8099);
  }  // and the loader goes while its workers wait for more
}

TEST(Waiting, ForAPipeThatFallsSilentEarlyEndsWithGuessesFromWhatCame) {
  const OpenPipe pipe(80);
  pipe.writer.wait();
  const Dataset data = open(pipe.path());
  EXPECT_THAT(data.describe(), testing::HasSubstr("only the first 80 samples"));
  Loader loader(data, {.batch_size = 1, .order = Order::sequential});
  for (int row = 0; row < 80; ++row) EXPECT_EQ(checked_rows(loader.next()), Rows{row});
}

TEST(Waiting, ForASourceThatStallsHoldsUpNoEarlierBatch) {
  for (const auto& source : {numbered_stream, numbered_source}) {
    for (const std::int64_t first_held : {20, 25}) {
      Gate gate(first_held);
      Loader loader(source(10'000, gate.hook()), {.batch_size = 10, .order = Order::sequential});
      EXPECT_EQ(checked_rows(loader.next()).front(), 0);
      EXPECT_TRUE(loader.wait_for(1h));
      EXPECT_EQ(checked_rows(loader.next()).front(), 10);
      EXPECT_FALSE(loader.wait_for(0ms));
      EXPECT_FALSE(loader.wait_for(6ms));
      gate.open();
      EXPECT_TRUE(loader.wait_for(std::chrono::milliseconds::max()));
      EXPECT_EQ(epoch_rows(loader).size(), 9980);
    }
  }
}

TEST(Waiting, AfterASeekIsForAFewBatches) {
  std::atomic<int> reads = 0;
  std::atomic<std::int64_t> counted_from = 0;
  const Dataset data =
      numbered_source(1'000'000, [&](std::int64_t row) { reads += row >= counted_from ? 1 : 0; });
  Loader loader(data, {.batch_size = 4, .order = Order::sequential});
  static_cast<void>(loader.next());
  EXPECT_LE(reads, 16 * 4);

  for (int step = 0; step < 2000; ++step) static_cast<void>(loader.next());
  counted_from = 500'000;
  loader.seek({0, 400'000});  // which waits for the reads that were being counted
  reads = 0;
  loader.seek({0, 500'000});
  EXPECT_EQ(checked_rows(loader.next()).front(), 500'000);
  EXPECT_LE(reads, 16 * 4);
}

TEST(Waiting, OfASlowSourceIsForSingleBatchesHoweverLongItHasRun) {
  // Each row takes as long as a whole run may.
  std::atomic<int> reads = 0;
  const Dataset data = numbered_source(1000, [&](std::int64_t /*row*/) {
    std::this_thread::sleep_for(21ms);
    ++reads;
  });
  {
    Loader loader(data, {.batch_size = 1, .threads = 4});
    for (int step = 0; step < 60; ++step) static_cast<void>(loader.next());
  }
  EXPECT_LE(reads, 60 + 4);
}

TEST(Waiting, ForAStalledStreamDoesNotHoldUpASeek) {
  Gate gate(15);
  Loader loader(numbered_stream(100, gate.hook()), {.batch_size = 10, .order = Order::sequential});
  static_cast<void>(loader.next());
  loader.seek({0, 3});
  gate.open();
  EXPECT_EQ(checked_rows(loader.next()).front(), 3);
}

TEST(Waiting, SeekingPastBadBatchesReadsNothingTwice) {
  for (const int threads : {0, 2}) {
    std::atomic<int> reads = 0;
    const Dataset data = numbered_source(20'000, [&](std::int64_t row) {
      ++reads;
      if (row % 200 == 199) throw DataError("bad");
    });
    Loader loader(data, {.batch_size = 10, .order = Order::sequential, .threads = threads});
    for (std::int64_t sample = 0; sample < 19'990; sample += 10) {
      if (sample % 200 == 190) {
        EXPECT_THROW(static_cast<void>(loader.next()), DataError);
      }
      if (sample % 200 == 190 || sample % 200 == 50) {
        loader.seek({0, sample + 10});
      } else {
        ASSERT_EQ(checked_rows(loader.next()).front(), sample);
      }
    }
    EXPECT_LT(reads, 2 * 20'000);
  }
}

TEST(Waiting, ShowsAnErrorAsReadyAndLeavesItToNext) {
  Loader loader(numbered_source(4, [](std::int64_t /*row*/) { throw DataError("bad"); }),
                {.batch_size = 2});
  EXPECT_TRUE(loader.wait_for(1h));
  EXPECT_THROW(static_cast<void>(loader.next()), DataError);
}

TEST(Waiting, RunsOnIntoTheNextEpochOfAStream) {
  Loader loader(numbered_stream(20), {.batch_size = 10, .order = Order::sequential});
  for (int step = 0; step < 6; ++step) {
    EXPECT_TRUE(loader.wait_for(1h));
    EXPECT_EQ(loader.position(), (Position{step / 2, std::int64_t{step} % 2 * 10}));
    EXPECT_EQ(checked_rows(loader.next()).front(), step % 2 * 10);
  }
}

TEST(Epochs, HaveStepsThatAreKnownBeforehand) {
  EXPECT_EQ(Loader(numbered(25), {.batch_size = 10}).steps_per_epoch(), 3);
  EXPECT_EQ(
      Loader(numbered(25), {.batch_size = 10, .last_batch = LastBatch::drop}).steps_per_epoch(), 2);
  EXPECT_EQ(Loader(numbered(25), {.batch_size = 4, .shard = {2, 3}}).steps_per_epoch(), 3);
  const Loader stream(numbered_stream(25), {.batch_size = 10, .order = Order::sequential});
  EXPECT_THAT([&] { return stream.steps_per_epoch(); }, fails_with<OptionError>("forwards only"));
}

}  // namespace
}  // namespace stoker::test
