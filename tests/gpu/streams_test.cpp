#include <atomic>
#include <chrono>
#include <thread>

#include "gpu/support.hpp"

namespace stoker::test {
namespace {

constexpr std::int64_t kBatch = 8;

void copy_labels(std::int64_t* to, const std::int64_t* from, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, from, kBatch * sizeof *to, cudaMemcpyDeviceToDevice, stream));
}

void append_rows(Rows& all, const Batch& batch) {
  for (const std::int64_t row : batch.rows()) all.push_back(row);
}

// Enough to keep a card busy for far longer than the host takes to queue a step. A simulator finds
// a missing wait however short the work is.
std::int64_t ballast_bytes() { return is_simulated() ? 256 : 256 << 20; }

// The host never waits and the reader lags, so only the ring's events keep these reads right.
TEST(GpuStreams, ReadersSeeTheirBatchHoweverFarAheadTheHostIs) {
  const auto own = make_stream();
  const auto other = make_stream();
  const DeviceRows ballast(ballast_bytes() / 8);
  for (const Placement placement : {Placement::streamed, Placement::resident}) {
    for (cudaStream_t reader : {own.get(), other.get()}) {
      const DeviceRows seen(100 * kBatch);
      Rows expected;
      {
        Loader loader(numbered(2 * kBatch), {.batch_size = kBatch,
                                             .device = Device::cuda(),
                                             .stream = own.get(),
                                             .placement = placement});
        for (int step = 0; step < 100; ++step) {
          const Batch batch = loader.next();
          if (reader != own.get()) batch.use_on(reader);
          check(cudaMemsetAsync(ballast.get(), 0, ballast_bytes(), reader));
          copy_labels(seen.get() + step * kBatch, batch["label"].data<std::int64_t>(), reader);
          append_rows(expected, batch);
          if (step % 30 == 29) loader.seek({step, 0});
        }
      }
      EXPECT_EQ(seen.download(reader), expected);
    }
  }
}

// Here the reader is idle and the batch is slow to arrive.
TEST(GpuStreams, ReadersWaitForTheirBatch) {
  const auto own = make_stream();
  const auto other = make_stream();
  const DeviceRows seen(kBatch);
  Loader loader(random_bits({"data", DType::u8, {ballast_bytes() / 32}}, kBatch),
                {.batch_size = kBatch,
                 .device = Device::cuda(),
                 .stream = own.get(),
                 .placement = Placement::streamed,
                 .threads = 1});
  for (int step = 0; step < 12; ++step) {
    cudaStream_t reader = step < 6 ? own.get() : other.get();
    const Batch batch = loader.next();
    if (reader != own.get()) batch.use_on(reader);
    copy_labels(seen.get(), batch["label"].data<std::int64_t>(), reader);
    EXPECT_EQ(seen.download(reader), batch.rows());
  }
}

// The pause stands for slow reading, all through which the stream has nothing to do.
TEST(GpuStreams, StatsBlameASourceThatLeavesTheStreamIdle) {
  const auto stream = make_stream();
  const OnRead slowly = [&](std::int64_t /*row*/) {
    check(cudaStreamSynchronize(stream.get()));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  };
  Loader loader(numbered_source(2, slowly), {.batch_size = 2,
                                             .device = Device::cuda(),
                                             .stream = stream.get(),
                                             .placement = Placement::streamed,
                                             .threads = 0});
  for (int step = 0; step < 12; ++step) EXPECT_EQ(loader.next().size(), 2);
  check(cudaStreamSynchronize(stream.get()));
  EXPECT_GT(loader.stats().reading_wait_seconds, 0);
  EXPECT_NE(loader.stats().bottleneck, Stage::caller);
}

TEST(GpuStreams, WaitingForThePerThreadStreamCoversCopyTo) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, kBatch * sizeof(std::int64_t)));
  const std::shared_ptr<std::int64_t> labels(static_cast<std::int64_t*>(memory), cudaFreeHost);
  Loader loader(numbered(4 * kBatch),
                {.batch_size = kBatch, .device = Device::cuda(), .stream = cudaStreamPerThread});
  for (const Batch& batch : loader.epoch()) {
    batch["label"].copy_to(labels.get());
    check(cudaStreamSynchronize(cudaStreamPerThread));
    EXPECT_EQ(Rows(labels.get(), labels.get() + kBatch), batch.rows());
  }
}

TEST(GpuStreams, ACapturedGraphIsFedThroughCopyTo) {
  const auto stream = make_stream();
  const DeviceRows input(kBatch);
  const DeviceRows output(kBatch);
  Loader loader(numbered(3 * kBatch),
                {.batch_size = kBatch, .device = Device::cuda(), .stream = stream.get()});

  std::optional<Batch> held = loader.next();
  const auto graph = capture(stream.get(), [&] {
    EXPECT_THAT([&] { return loader.next(); }, fails_with<OptionError>("capturing"));
    EXPECT_THAT([&] { (*held)["label"].copy_to(input.get()); },
                fails_with<OptionError>("capturing"));
    copy_labels(output.get(), input.get(), stream.get());
    held.reset();
  });

  for (int step = 0; step < 20; ++step) {
    const Batch batch = loader.next();
    batch["label"].copy_to(input.get());
    check(cudaGraphLaunch(graph.get(), stream.get()));
    EXPECT_EQ(output.download(stream.get()), batch.rows());
  }
}

TEST(GpuStreams, WorkersPrefetchDuringAGlobalCapture) {
  const auto stream = make_stream();
  const DeviceRows scratch(2 * kBatch);
  std::atomic<bool> capturing = false;
  std::atomic<int> reads = 0;
  const OnRead gated = [&](std::int64_t /*row*/) {
    capturing.wait(false);
    ++reads;
    reads.notify_all();
  };
  Loader loader(numbered_source(kBatch, gated), {.batch_size = kBatch,
                                                 .device = Device::cuda(),
                                                 .stream = stream.get(),
                                                 .placement = Placement::streamed,
                                                 .threads = 1});

  EXPECT_EQ(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal), cudaSuccess);
  capturing = true;
  capturing.notify_all();
  // Once the one worker is reading the third run, it has queued the first two.
  for (int count = reads; count <= 2 * kBatch; count = reads) reads.wait(count);
  copy_labels(scratch.get(), scratch.get() + kBatch, stream.get());
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamEndCapture(stream.get(), &graph), cudaSuccess);
  check(cudaGraphDestroy(graph));

  const DeviceRows labels(kBatch);
  const Batch batch = loader.next();
  batch["label"].copy_to(labels.get());
  EXPECT_EQ(labels.download(stream.get()), batch.rows());
}

}  // namespace
}  // namespace stoker::test
