// The ring as it works for a GPU, on a back end that any machine has.
#include <cstring>

#include "loader/batch_cursor.hpp"
#include "support/late_backend.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

class Ring : public testing::Test {
 protected:
  // Reads the labels of each batch on `stream`, and never waits until all are queued.
  Rows consume(BatchCursor& cursor, int steps, StreamView stream = {}) {
    const auto seen = std::make_shared<Rows>();
    for (int step = 0; step < steps; ++step) {
      const Batch batch = cursor.next();
      if (stream.get() != nullptr) batch.use_on(stream);
      backend_->launch(stream,
                       [seen, labels = batch["label"].data<std::int64_t>(), count = batch.size()] {
                         seen->insert(seen->end(), labels, labels + count);
                       });
    }
    backend_->synchronize(stream);
    return *seen;
  }

  static Rows on_the_cpu(const Dataset& data, LoaderOptions options, int steps) {
    options.memory = {};
    Loader loader(data, options);
    Rows all;
    for (int step = 0; step < steps; ++step) {
      for (const std::int64_t row : checked_rows(loader.next())) all.push_back(row);
    }
    return all;
  }

  std::shared_ptr<LateBackend> backend_ = std::make_shared<LateBackend>();
};

TEST_F(Ring, OrdersBothWaysWithTheCallersStreams) {
  const Stream other = backend_->make_stream();
  for (const Dataset& data : {numbered(50), numbered_stream(50)}) {
    for (const Placement placement : {Placement::streamed, Placement::automatic}) {
      for (const int threads : {0, 3}) {
        for (const StreamView stream : {StreamView(), StreamView(other.get())}) {
          const LoaderOptions options{
              .batch_size = 16, .placement = placement, .threads = threads, .shuffle_window = 9};
          BatchCursor cursor(data, options, backend_);
          EXPECT_EQ(consume(cursor, 60, stream), on_the_cpu(data, options, 60));
        }
      }
    }
  }
}

TEST_F(Ring, KeepsAsManyRowsAsTheLimitAllows) {
  const Dataset data = numbered(5000);
  std::int64_t fewer = -1;
  for (const std::size_t limit : {8000, 30'000, 60'000, 100'000, 200'000}) {
    const LoaderOptions options{.batch_size = 32, .memory = {.bytes = limit}};
    {
      BatchCursor cursor(data, options, backend_);
      EXPECT_GT(cursor.plan().resident_rows, fewer);
      fewer = cursor.plan().resident_rows;
      EXPECT_EQ(consume(cursor, 200), on_the_cpu(data, options, 200));
    }
    EXPECT_LE(backend_->peak_device_bytes, limit);
    EXPECT_EQ(backend_->live_objects, 0);
  }
  EXPECT_EQ(fewer, 5000);
}

TEST_F(Ring, TakesAQuarterOfWhatIsFreeUnlessToldOtherwise) {
  backend_->claimed_free = 300'000;
  const auto rows_kept = [&](const LoaderOptions& options) {
    return BatchCursor(numbered(5000), options, backend_).plan().resident_rows;
  };
  EXPECT_EQ(rows_kept({.batch_size = 8}), 0);
  EXPECT_EQ(rows_kept({.batch_size = 8, .placement = Placement::resident}), 5000);
  // Of these 60,000 bytes the ring takes 26,112, for runs of twelve steps, and a row 20.
  EXPECT_THAT(rows_kept({.batch_size = 8, .memory = {.fraction = 0.1}}),
              testing::AllOf(testing::Gt(1650), testing::Lt(1700)));

  backend_->claimed_free = 50'000;
  EXPECT_THAT([&] { rows_kept({.batch_size = 8, .placement = Placement::resident}); },
              fails_with<DeviceError>("what is free is 50000"));
}

TEST_F(Ring, LeavesSomeOfAFullCardFree) {
  backend_->claimed_free = 40'000;
  const BatchCursor cursor(numbered(5000), {.batch_size = 8, .memory = {.fraction = 1}}, backend_);
  EXPECT_THAT(cursor.plan().device_bytes, testing::AllOf(testing::Gt(30'000), testing::Le(37'500)));
}

TEST_F(Ring, GrowsOnlyIntoWhatTheHostHasLeft) {
  BatchCursor cursor(numbered(8), {.batch_size = 8, .placement = Placement::streamed}, backend_);
  std::vector<Batch> held;
  while (held.size() < 5) held.push_back(cursor.next());
  backend_->free_on_host = 1 << 20;
  EXPECT_THAT([&] { return cursor.next(); },
              fails_with<DeviceError>("only 1.0 MiB more", "Release"));
  held.pop_back();
  EXPECT_EQ(cursor.next().size(), 8);
}

TEST_F(Ring, KeepsFewerRowsAfterLosingARaceForMemory) {
  const Dataset data = numbered(5000);
  const LoaderOptions options{.batch_size = 32, .memory = {.bytes = 200'000}};
  backend_->really_free = 80'000;
  BatchCursor cursor(data, options, backend_);
  EXPECT_THAT(cursor.plan().resident_rows, testing::AllOf(testing::Gt(0), testing::Lt(5000)));
  EXPECT_EQ(consume(cursor, 200), on_the_cpu(data, options, 200));
}

TEST_F(Ring, CopiesTheNextLapWhileTheLastIsStillRead) {
  const Stream other = backend_->make_stream();
  for (const StreamView reader : {StreamView(), StreamView(other.get())}) {
    BatchCursor cursor(
        numbered(8), {.batch_size = 8, .placement = Placement::streamed, .depth = 1, .threads = 0},
        backend_);
    {
      const Batch batch = cursor.next();
      if (reader.get() != nullptr) batch.use_on(reader);
      backend_->launch(
          reader, [] {}, 100);
    }
    const int copies = backend_->copies;
    const double earlier = backend_->latest_copy_start;
    EXPECT_EQ(cursor.next().size(), 8);
    EXPECT_EQ(backend_->copies, copies + 1);
    EXPECT_EQ(backend_->latest_copy_start, earlier);
  }
}

TEST_F(Ring, OnAGpuInTheHostsMemoryHoldsRowsOnceAndCopiesNone) {
  backend_->integrated = true;
  const Dataset data = numbered(5000);
  for (const std::size_t limit : {0, 60'000}) {
    const LoaderOptions options{.batch_size = 32, .memory = {.bytes = limit}};
    BatchCursor cursor(data, options, backend_);
    const Plan plan = cursor.plan();
    EXPECT_EQ(plan.resident_rows > 0, limit > 0);
    EXPECT_EQ(plan.device_bytes, backend_->device_bytes);
    EXPECT_LE(plan.device_bytes + plan.pinned_bytes, limit > 0 ? limit : SIZE_MAX);
    const int uploads = backend_->copies;
    EXPECT_EQ(consume(cursor, 400), on_the_cpu(data, options, 400));
    EXPECT_EQ(backend_->copies, uploads);
  }
  EXPECT_EQ(BatchCursor(numbered_source(50), {.batch_size = 8}, backend_).plan().resident_rows, 50);
}

// The stream is read only once, as a pipe is, so a row that was dropped could not be had again.
TEST_F(Ring, GoesOnWithASequentialSourceAfterAnyCallHasFailed) {
  constexpr int kSteps = 6;
  for (const int threads : {0, 1}) {
    int thrown = 0;
    for (int call = 1; call < 90; ++call) {
      backend_ = std::make_shared<LateBackend>();
      std::int64_t expected_row = 0;
      BatchCursor cursor(
          numbered_stream(1000, [&](std::int64_t row) { EXPECT_EQ(row, expected_row++); }),
          {.batch_size = 4,
           .order = Order::sequential,
           .memory = {.bytes = 4000},
           .threads = threads},
          backend_);
      backend_->failing_call = backend_->calls + call;
      Rows seen;
      for (int attempt = 0; attempt <= kSteps && std::ssize(seen) < 4 * kSteps; ++attempt) {
        try {
          for (const std::int64_t row : consume(cursor, 1)) seen.push_back(row);
        } catch (const DeviceError&) {
          ++thrown;
        }
      }
      EXPECT_EQ(seen, rows_below(4 * kSteps)) << call;
    }
    EXPECT_GT(thrown, 30);
  }
}

TEST_F(Ring, AFailureOfAnyCallLeaksNothingAndSpoilsNoBatch) {
  const Dataset data = numbered(40);
  for (const Placement placement : {Placement::streamed, Placement::resident}) {
    const LoaderOptions options{.batch_size = 20, .placement = placement, .threads = 0};
    int thrown = 0;
    for (int call = 1; call == 1 || backend_->calls >= call - 1; ++call) {
      backend_ = std::make_shared<LateBackend>();
      backend_->failing_call = call;
      try {
        BatchCursor cursor(data, options, backend_);
        EXPECT_EQ(consume(cursor, 12), on_the_cpu(data, options, 12)) << call;
      } catch (const DeviceError&) {
        ++thrown;
      }
      ASSERT_EQ(backend_->live_objects, 0) << call;
    }
    EXPECT_GT(thrown, 30);
  }
}

}  // namespace
}  // namespace stoker::test
