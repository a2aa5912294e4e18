// What only a simulator can tell: exactly what was asked of CUDA, and what follows if a call fails.
#include <map>
#include <thread>

#include "gpu/support.hpp"
#include "support/sequences.hpp"

namespace stoker::test {
namespace {

constexpr std::uint64_t kMnistBytes = std::uint64_t{60'000} * (784 + 8);

// What the second epoch of data shaped like MNIST adds to each counter. With no workers, the
// loader is as far ahead at its end as at its start.
std::map<std::string, std::uint64_t> warm_epoch(Placement placement, MemoryLimit memory = {}) {
  const auto stream = make_stream();
  Loader loader(random_bits({"data", DType::u8, {1, 28, 28}}, 60'000),
                {.batch_size = 100,
                 .transforms = {{.scale = {1.0 / 256}}},
                 .device = Device::cuda(),
                 .stream = stream.get(),
                 .placement = placement,
                 .memory = memory,
                 .threads = 0});
  std::map<std::string, std::uint64_t> added;
  for (int epoch = 0; epoch < 2; ++epoch) {
    for (const char* name :
         {"h2d_bytes", "h2d_copies", "kernel_launches", "calls.cudaEventRecord",
          "calls.cudaStreamWaitEvent", "event_syncs", "pageable_async_copies", "blocking_copies",
          "device_allocations", "pinned_allocations", "stream_syncs", "device_syncs"}) {
      added[name] = counter(name);
    }
    for (const Batch& batch : loader.epoch()) EXPECT_EQ(batch.size(), 100);
  }
  for (auto& [name, count] : added) count = counter(name) - count;
  added["device_bytes"] = counter("device_bytes");
  added["resident_rows"] = loader.plan().resident_rows;
  std::printf("%s\n", testing::PrintToString(added).c_str());

  for (const char* never : {"pageable_async_copies", "blocking_copies", "device_allocations",
                            "pinned_allocations", "stream_syncs", "device_syncs"}) {
    EXPECT_EQ(added[never], 0) << never;
  }
  added["operations"] = added["kernel_launches"] + added["h2d_copies"] + added["event_syncs"] +
                        added["calls.cudaEventRecord"] + added["calls.cudaStreamWaitEvent"];
  return added;
}

// Comes first, because the peak is that of the whole process.
TEST(Simulated, HalfResidentDataTravelsByHalf) {
  constexpr std::size_t kLimit = 38'000'000;
  const std::uint64_t earlier_peak = counter("peak_device_bytes");
  auto added = warm_epoch(Placement::automatic, {.bytes = kLimit});
  EXPECT_NEAR(static_cast<double>(added["resident_rows"]), 30'000, 100);
  EXPECT_LE(added["h2d_bytes"], kMnistBytes * 55 / 100);
  EXPECT_LE(added["operations"], 600);
  EXPECT_LE(counter("peak_device_bytes"), std::max(kLimit, earlier_peak));
}

TEST(Simulated, ResidentDataNeverTravelsAgain) {
  auto added = warm_epoch(Placement::automatic);
  EXPECT_EQ(added["h2d_bytes"], 0);
  EXPECT_LE(added["device_bytes"], 64 << 20);
  EXPECT_THAT(added["operations"], testing::AllOf(testing::Gt(0), testing::Le(600)));
  EXPECT_EQ(counter("device_bytes") + counter("pinned_bytes"), 0);
}

TEST(Simulated, StreamedDataTravelsOnceAndNarrow) {
  auto added = warm_epoch(Placement::streamed);
  EXPECT_THAT(added["h2d_bytes"],
              testing::AllOf(testing::Ge(kMnistBytes), testing::Le(kMnistBytes * 101 / 100)));
  EXPECT_GE(added["h2d_bytes"] / added["h2d_copies"], 6 << 20);
  EXPECT_LE(added["operations"], 600);
}

// In the third epoch, by when a ring that has to grow has done so.
std::uint64_t bytes_sent_widening(const Dataset& data, Placement placement) {
  LoaderOptions options{
      .batch_size = 20, .device = Device::cuda(), .placement = placement, .threads = 0};
  for (const Field& field : data.schema()) {
    options.transforms.push_back({.field = field.name, .dtype = DType::i64});
  }
  Loader loader(data, options);
  std::uint64_t sent = 0;
  std::uint64_t allocated = 0;
  for (int epoch = 0; epoch < 3; ++epoch) {
    sent = counter("h2d_bytes");
    allocated = counter("device_allocations");
    for (const Batch& batch : loader.epoch()) EXPECT_EQ(batch.size(), 20);
  }
  EXPECT_EQ(counter("device_allocations"), allocated);
  return counter("h2d_bytes") - sent;
}

TEST(Simulated, TokensTravelNarrowAndWithoutPadding) {
  Rows lengths(200);
  for (std::size_t row = 0; row < lengths.size(); ++row) lengths[row] = row % 10 == 0 ? 1100 : 100;
  const Dataset data = ragged(counting(lengths));
  constexpr std::uint64_t kStored = 2 * 200 * 200;
  EXPECT_THAT(bytes_sent_widening(data, Placement::streamed),
              testing::AllOf(testing::Ge(kStored), testing::Le(kStored + 200 * 20)));
  EXPECT_LE(bytes_sent_widening(data, Placement::resident), 200 * 8);
  EXPECT_EQ(bytes_sent_widening(data.windows({.length = 512}).slice(0, 60), Placement::streamed),
            2 * 512 * 60);
}

TEST(Simulated, ABatchThatFindsNoRoomComesOnTheNextTry) {
  const Dataset data =
      samples_by({{"data", DType::u8, {kVariable}}}, 1, [](std::int64_t /*row*/, Sample& out) {
        out.set<std::uint8_t>("data", {100'000}).back() = 7;
      });
  const LoaderOptions options{
      .batch_size = 1, .device = Device::cuda(), .placement = Placement::streamed, .threads = 0};
  for (const auto& [function, nth] : {std::pair("cudaMalloc", 1),
                                      {"cudaMalloc", 2},
                                      {"cudaHostAlloc", 1},
                                      {"cudaMemcpyAsync", 2}}) {
    Loader loader(data, options);
    fail_call(function, nth);
    EXPECT_THROW(static_cast<void>(loader.next()), DeviceError) << function;
    const Batch batch = loader.next();
    EXPECT_EQ(elements<std::uint8_t>(batch["data"]).back(), 7);
  }
}

std::size_t free_on(int device) { return list_gpus()[device].free_bytes.value(); }

TEST(Simulated, ALoaderLeavesOtherDevicesAloneAndBestAvoidsItsOwn) {
  const int last = static_cast<int>(list_gpus().size()) - 1;
  for (const int device : {0, last}) {
    const std::size_t before = free_on(last - device);
    Loader loader(
        numbered(100),
        {.batch_size = 10, .device = Device::cuda(device), .placement = Placement::streamed});
    EXPECT_EQ(epoch_rows(loader).size(), 100);
    EXPECT_EQ(free_on(last - device) == before, last > 0);
    EXPECT_EQ(Device::best().index() != device, last > 0);
  }
}

// Comes alone in its process, or first.
TEST(SimulatedRank, OnGpu1LeavesNoContextOnGpu0) {
  if (list_gpus().size() < 2 || counter("contexts") > 0) GTEST_SKIP() << "needs two unused GPUs";
  EXPECT_TRUE(Device::best().is_cuda());
  const LoaderOptions options{.batch_size = 10, .device = Device::for_local_rank(1)};
  for (const Placement placement : {Placement::streamed, Placement::resident}) {
    LoaderOptions placed = options;
    placed.placement = placement;
    Loader loader(numbered(100), placed);
    EXPECT_EQ(epoch_rows(loader).size(), 100);
    EXPECT_EQ(loader.stats().batches, 10);
    std::thread([batch = loader.next()] { batch.use_on({}); }).join();
  }
  {
    GraphLoader graph(numbered(100), options);
    graph.enqueue({});
    EXPECT_EQ(graph.position().sample, 10);
  }
  EXPECT_EQ(counter("contexts.1"), 1);
  EXPECT_EQ(counter("contexts.0"), 0);
}

TEST(Simulated, AllKernelsAreLoadedBeforeTheFirstBatch) {
  const std::uint64_t loads = counter("calls.cudaFuncGetAttributes");
  const std::uint64_t launches = counter("kernel_launches");
  const Loader loader(numbered(10), {.batch_size = 10, .device = Device::cuda()});
  EXPECT_EQ(counter("calls.cudaFuncGetAttributes"), loads + 3);
  EXPECT_EQ(counter("kernel_launches"), launches);
}

TEST(Simulated, ASequentialSourceGoesOnAfterAFailedCopy) {
  Loader loader(numbered_stream(20),
                {.batch_size = 4, .order = Order::sequential, .device = Device::cuda()});
  fail_call("cudaMemcpyAsync", 1);
  EXPECT_THAT([&] { return loader.next(); }, fails_with<DeviceError>("cudaMemcpyAsync"));
  EXPECT_EQ(epoch_rows(loader), rows_below(20));
}

TEST(Simulated, AReplayIsOneKernelAndNothingElse) {
  const auto stream = make_stream();
  GraphLoader loader(numbered(12),
                     {.batch_size = 4, .device = Device::cuda(), .stream = stream.get()});
  const auto graph = capture(stream.get(), [&] { loader.enqueue(stream.get()); });
  std::map<std::string, std::uint64_t> added = {
      {"api_calls", 0},      {"kernel_launches", 0},    {"h2d_copies", 0},
      {"host_functions", 0}, {"device_allocations", 0}, {"pinned_allocations", 0}};
  for (auto& [name, count] : added) count = counter(name);
  for (int step = 0; step < 100; ++step) check(cudaGraphLaunch(graph.get(), stream.get()));
  for (auto& [name, count] : added) {
    EXPECT_EQ(counter(name) - count, name == "api_calls" || name == "kernel_launches" ? 100 : 0)
        << name;
  }
  EXPECT_EQ(loader.position(), (Position{33, 4}));
}

TEST(Simulated, LosingARaceForMemoryKeepsFewerRows) {
  fail_call("cudaMalloc", 1);
  Loader loader(numbered(1000), {.batch_size = 10, .device = Device::cuda()});
  EXPECT_EQ(loader.plan().resident_rows, 500);
  EXPECT_EQ(epoch_rows(loader).size(), 1000);
}

TEST(Simulated, AFailureOfAnyCallLeaksNothingAndSpoilsNoBatch) {
  const auto run = [](Placement placement, int threads) {
    Loader loader(
        numbered(16),
        {.batch_size = 8, .device = Device::cuda(), .placement = placement, .threads = threads});
    for (int epoch = 0; epoch < 4; ++epoch) EXPECT_EQ(epoch_rows(loader).size(), 16);
    if (placement != Placement::resident) return;
    GraphLoader graph(numbered(16), {.batch_size = 8, .device = Device::cuda()});
    graph.enqueue({});
    EXPECT_EQ(graph.position().sample, 8);
  };
  for (const char* function :
       {"cudaMalloc", "cudaHostAlloc", "cudaMemGetInfo", "cudaStreamCreateWithFlags",
        "cudaEventCreateWithFlags", "cudaMemcpyAsync", "cudaLaunchKernel", "cudaEventRecord",
        "cudaStreamWaitEvent", "cudaEventSynchronize", "cudaStreamIsCapturing", "cuCtxGetCurrent",
        "cudaFuncGetAttributes", "cudaDeviceGetAttribute"}) {
    int thrown = 0;
    for (const Placement placement : {Placement::streamed, Placement::resident}) {
      bool reached = true;
      for (std::uint64_t nth = 1; reached; ++nth) {
        const std::uint64_t before = counter("injected_failures");
        fail_call(function, nth);
        // The last failure that is set lies in the second run, which uses it up.
        for (int attempt = 0; counter("injected_failures") == before; ++attempt) {
          reached = attempt == 0;
          try {
            run(placement, static_cast<int>(nth % 2));
          } catch (const DeviceError&) {
            ++thrown;
          }
        }
        ASSERT_EQ(counter("device_bytes") + counter("pinned_bytes"), 0) << function << " " << nth;
        ASSERT_EQ(cudaGetLastError(), cudaSuccess);
      }
    }
    EXPECT_GT(thrown, 0) << function;
  }
}

}  // namespace
}  // namespace stoker::test
