// Sets the loader on a GPU beside the most that the hardware could do. With --tiny it only shows
// that all of this runs, and the figures mean nothing.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <string_view>

#include "lenet/training.hpp"

namespace {

using Work = std::function<void()>;

struct Scale {
  std::int64_t wide_rows;  // of 4 KiB
  std::int64_t digits;
  int batch_size;
  int steps;
  int rounds;
};

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// The median seconds of each, taking turns, after a round to warm up.
std::vector<double> race(const std::vector<Work>& works, int rounds) {
  std::vector<std::vector<double>> times(works.size());
  for (int round = 0; round <= rounds; ++round) {
    for (std::size_t i = 0; i < works.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      works[i]();
      check(cudaDeviceSynchronize());
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      if (round > 0) times[i].push_back(taken.count());
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& each : times) {
    std::ranges::sort(each);
    medians.push_back(each[each.size() / 2]);
  }
  return medians;
}

// Seeking discards what was prepared off the clock.
Work fresh_epochs(stoker::Loader& loader, int count) {
  return [&loader, count] {
    const std::int64_t first = loader.position().epoch + 1;
    for (loader.seek({first, 0}); loader.position().epoch < first + count;) {
      const stoker::Batch batch = loader.next();
    }
  };
}

void measure_bandwidth(const Scale& scale, stoker::Placement placement) {
  constexpr int kBatches = 16;
  const bool resident = placement == stoker::Placement::resident;
  const int epochs = resident ? 20 : 4;
  const std::size_t bytes = scale.wide_rows * 4096;
  stoker::Loader loader(
      stoker::from_arrays({stoker::Array::own("data", std::vector<float>(bytes / 4, 1), {1024})}),
      {.batch_size = scale.wide_rows / kBatches,
       .device = stoker::Device::cuda(),
       .placement = placement});

  void* from = nullptr;
  void* to = nullptr;
  check(resident ? cudaMalloc(&from, bytes) : cudaMallocHost(&from, bytes));
  check(cudaMalloc(&to, bytes));
  const Work bare = [&] {
    for (int i = 0; i < epochs; ++i) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault));
  };
  const std::vector<double> seconds = race({fresh_epochs(loader, epochs), bare}, scale.rounds);
  std::printf("%s, large batches: %.1f GB/s, %.0f%% of a %s copy (goal: %d%%)\n",
              resident ? "resident" : "streamed",
              static_cast<double>(bytes) * epochs / seconds[0] / 1e9, 100 * seconds[1] / seconds[0],
              resident ? "device-to-device" : "pinned", resident ? 80 : 90);
  check(resident ? cudaFree(from) : cudaFreeHost(from));
  check(cudaFree(to));
}

void measure_digits(const Scale& scale) {
  const stoker::Dataset sample = lenet::open_digits(lenet::bundled_digits(), "train");
  const stoker::Dataset digits = stoker::concat(std::vector(15, sample)).slice(0, scale.digits);
  lenet::Model model(stoker::Device::cuda(), scale.batch_size, 1);
  stoker::Loader loader(digits, {.batch_size = scale.batch_size,
                                 .transforms = {lenet::to_input()},
                                 .device = stoker::Device::cuda(),
                                 .stream = model.stream()});
  std::printf(
      "resident MNIST, batch %d: %.0f samples/s\n", scale.batch_size,
      10 * static_cast<double>(scale.digits) / race({fresh_epochs(loader, 10)}, scale.rounds)[0]);

  const stoker::Batch constant = loader.next();
  const auto train = [&](const stoker::Batch& batch) {
    model.forward(batch);
    model.backward();
    model.update({.rate = 0.01F}, 1);
  };
  const Work fed = [&] {
    for (int step = 0; step < scale.steps; ++step) train(loader.next());
  };
  const Work unfed = [&] {
    for (int step = 0; step < scale.steps; ++step) train(constant);
  };
  const std::vector<double> seconds = race({fed, unfed}, scale.rounds);
  std::printf("LeNet fed by the loader: %+.2f%% over one constant batch (goal: 1%%)\n",
              100 * (seconds[0] / seconds[1] - 1));
}

}  // namespace

int main(int argc, char** argv) try {
  const bool tiny = argc > 1 && argv[1] == std::string_view("--tiny");
  const Scale scale = tiny ? Scale{16, 4, 2, 1, 1} : Scale{1 << 18, 60'000, 100, 600, 7};
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // a run that is cut short keeps its figures
  std::printf("on %s\n", stoker::list_gpus()[0].name.c_str());
  measure_bandwidth(scale, stoker::Placement::resident);
  measure_bandwidth(scale, stoker::Placement::streamed);
  measure_digits(scale);
} catch (const std::exception& error) {
  std::fprintf(stderr, "gpu_ceilings: %s\n", error.what());
  return 1;
}
