// Warm epochs of MNIST-sized data, scaled to f32: every source, order and placement on each device.
#include <benchmark/benchmark.h>

#include <cstdio>

#include "stand_in.hpp"

namespace {

constexpr std::int64_t kRows = 60'000;

void run_epochs(benchmark::State& state, const stoker::Dataset& data,
                stoker::LoaderOptions options) {
  options.batch_size = state.range(0);
  options.transforms = {{.scale = {1.0 / 256}}};
  stoker::Loader loader(data, options);
  std::vector<std::int64_t> labels(options.batch_size);
  const auto epoch = [&] {
    for (const stoker::Batch& batch : loader.epoch()) {
      // A copy to pageable memory waits for the device.
      if (loader.position().sample == 0) batch["label"].copy_to(labels.data());
    }
  };
  epoch();
  while (state.KeepRunning()) epoch();
  state.SetItemsProcessed(state.iterations() * kRows);
}

void add_cases(const bench::StandIn& files, const std::string& source, stoker::Device device) {
  const stoker::Dataset data = files.open(source);
  for (const bool resident : {false, true}) {
    for (const bool shuffled : {false, true}) {
      const std::string name = device.name() + "/" + source +
                               (resident ? "/resident" : "/streamed") +
                               (shuffled ? "/shuffled" : "/sequential");
      const stoker::LoaderOptions options{
          .order = shuffled ? stoker::Order::shuffle : stoker::Order::sequential,
          .device = device,
          .placement = resident ? stoker::Placement::resident : stoker::Placement::streamed};
      benchmark::RegisterBenchmark(name.c_str(), run_epochs, data, options)
          ->ArgName("batch")
          ->Arg(16)
          ->Arg(100)
          ->Arg(1024)
          ->UseRealTime()
          ->Unit(benchmark::kMillisecond);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const bench::StandIn files(kRows);
  const stoker::Device best = stoker::Device::best();
  for (const char* source : {"memory", "lmdb", "csv"}) {
    add_cases(files, source, stoker::Device::cpu());
    if (best.is_cuda()) add_cases(files, source, best);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
} catch (const std::exception& error) {
  std::fprintf(stderr, "loader_benchmark: %s\n", error.what());
  return 1;
}
