// Sets the loader on a GPU beside the most that the hardware could do.
//
//   gpu_ceilings [--tiny] [resident] [streamed] [lenet]
//
// With --tiny it only shows that all of this runs, and the figures mean nothing.
#include <cstdio>
#include <set>
#include <string_view>

#include "lenet/training.hpp"
#include "race.hpp"

namespace bench {
namespace {

using stoker::DType;

struct Scale {
  std::size_t stored_bytes;       // far more than the GPU's cache
  std::size_t large_batch_bytes;  // enough to hide the host's calls
  std::int64_t most_batch_rows;
  int epochs;
  int steps;
  int rounds;
};

// Each is delivered as f32, with an i64 label.
struct Workload {
  const char* name;
  stoker::Field stored;
  stoker::Transform transform;
  std::int64_t usual_batch;
  std::int64_t usual_rows;

  [[nodiscard]] std::size_t in_bytes() const { return size_of(stored) + 8; }
  [[nodiscard]] std::size_t out_bytes() const { return 4 * elements_of(stored) + 8; }

  [[nodiscard]] stoker::Dataset data(std::int64_t rows) const {
    const auto bytes =
        std::make_shared<std::vector<std::byte>>(rows * size_of(stored), std::byte{60});
    return stoker::from_arrays({stoker::Array(stored, *bytes, bytes),
                                stoker::Array::own("label", std::vector<std::int64_t>(rows, 1))});
  }
};

std::vector<Workload> workloads() {
  const std::vector<double> columns(39, 0.5);
  const stoker::Transform augment{.mean = {125, 123, 114},
                                  .scale = {0.016, 0.016, 0.015},
                                  .crop = {.pad = 4, .random = true},
                                  .flip = true};
  return {
      {"mnist", {"data", DType::u8, {1, 28, 28}}, lenet::to_input(), 100, 60'000},
      {"cifar", {"data", DType::u8, {3, 32, 32}}, augment, 128, 50'000},
      {"tabular", {"data", DType::f32, {39}}, {.mean = columns, .scale = columns}, 1024, 1'000'000},
      {"wide", {"data", DType::f32, {1024}}, {}, 256, 50'000}};
}

Work an_epoch_of(stoker::Loader& loader) {
  return [&loader] {
    for ([[maybe_unused]] const stoker::Batch& batch : loader.epoch()) {
    }
  };
}

// To the device, from there or from pinned memory.
Work a_copy_of(std::size_t bytes, bool from_device, cudaStream_t stream) {
  void* memory = nullptr;
  check(from_device ? cudaMalloc(&memory, bytes) : cudaMallocHost(&memory, bytes));
  const std::shared_ptr<void> from(memory, from_device ? cudaFree : cudaFreeHost);
  check(cudaMalloc(&memory, bytes));
  const std::shared_ptr<void> to(memory, cudaFree);
  return [=] { check(cudaMemcpyAsync(to.get(), from.get(), bytes, cudaMemcpyDefault, stream)); };
}

class Ceilings {
 public:
  explicit Ceilings(const Scale& scale) : scale_(scale) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    stream_.reset(stream, cudaStreamDestroy);
  }

  // The copy reads and writes as many bytes in all as the loader must.
  void resident(const Workload& work) const {
    const std::int64_t batch = rows_in(scale_.large_batch_bytes, work.out_bytes());
    const std::int64_t rows = batch * rows_in(scale_.stored_bytes, batch * work.in_bytes());
    stoker::Loader loader = loader_for(work, rows, batch, stoker::Placement::resident);
    const std::size_t moved = rows * (work.in_bytes() + work.out_bytes());
    const auto seconds = time({an_epoch_of(loader), a_copy_of(moved / 2, true, stream_.get())});
    std::printf("resident %s, batch %ld: %.0f GB/s, %.0f%% of a device copy (goal: 80%%)\n",
                work.name, batch, static_cast<double>(moved) / seconds[0] / 1e9,
                100 * seconds[1] / seconds[0]);
  }

  // Batches this small are paced by the host. torch_peer.py reads these lines.
  void resident_as_usual(const Workload& work) const {
    const std::int64_t batch = std::min(work.usual_batch, scale_.most_batch_rows);
    const std::int64_t rows =
        std::min(work.usual_rows, rows_in(scale_.stored_bytes, work.in_bytes()));
    stoker::Loader loader = loader_for(work, rows, batch, stoker::Placement::resident);
    std::printf("resident %s, batch %ld: %.0f samples/s\n", work.name, batch,
                static_cast<double>(rows) / time({an_epoch_of(loader)})[0]);
  }

  // Tokens of 16 bits, widened: as windows, and as sequences of half to all of that length.
  void resident_tokens(bool padded) const {
    constexpr std::int64_t kLength = 1024;
    const std::int64_t batch = rows_in(scale_.large_batch_bytes, 8 * kLength);
    const std::int64_t rows = batch * rows_in(scale_.stored_bytes / 4, batch * 2 * kLength);
    std::vector<std::int64_t> offsets{0};
    for (std::int64_t row = 0; row < rows; ++row) {
      offsets.push_back(offsets.back() + kLength - (padded ? row * 37 % (kLength / 2) : 0));
    }
    const stoker::Dataset sequences = stoker::from_ragged(
        stoker::Array::own("data", std::vector<std::uint16_t>(offsets.back(), 1)),
        stoker::Array::own("offsets", offsets));
    stoker::Loader loader(padded ? sequences : sequences.windows({kLength}),
                          {.batch_size = batch,
                           .transforms = {{.dtype = DType::i64, .padding = {padded ? kLength : 0}}},
                           .device = stoker::Device::cuda(),
                           .stream = stream_.get(),
                           .placement = stoker::Placement::resident});
    const std::size_t moved = 2 * offsets.back() + 8 * rows * kLength;
    const auto seconds = time({an_epoch_of(loader), a_copy_of(moved / 2, true, stream_.get())});
    std::printf("resident tokens, %s: %.0f GB/s, %.0f%% of a device copy (goal: 80%%)\n",
                padded ? "padded" : "in windows", static_cast<double>(moved) / seconds[0] / 1e9,
                100 * seconds[1] / seconds[0]);
  }

  void streamed(const Workload& work) const {
    const std::int64_t rows = rows_in(scale_.stored_bytes, work.in_bytes());
    const std::int64_t batch = std::min(work.usual_batch, scale_.most_batch_rows);
    stoker::Loader loader = loader_for(work, rows, batch, stoker::Placement::streamed);
    const std::size_t bytes = rows * work.in_bytes();
    const auto seconds = time({an_epoch_of(loader), a_copy_of(bytes, false, stream_.get())});
    std::printf("streamed %s, %d workers: %.1f GB/s, %.0f%% of a pinned copy (goal: 90%%)\n",
                work.name, loader.plan().threads, static_cast<double>(bytes) / seconds[0] / 1e9,
                100 * seconds[1] / seconds[0]);
  }

  // Each way of feeding is set beside the same way of launching, on a batch that never changes.
  void lenet() const {
    lenet::Solver solver = lenet::kPlainSolver;
    solver.batch_size = static_cast<int>(std::min<std::int64_t>(100, scale_.most_batch_rows));
    solver.first_step.rate = 0.01F;
    const stoker::Dataset sample = lenet::open_digits(lenet::bundled_digits(), "train");
    const stoker::Dataset digits = stoker::concat(std::vector(15, sample))
                                       .slice(0, std::int64_t{scale_.steps} * solver.batch_size);
    lenet::Model model(stoker::Device::cuda(), solver.batch_size, 1);
    const stoker::LoaderOptions options{.batch_size = solver.batch_size,
                                        .transforms = {lenet::to_input()},
                                        .device = stoker::Device::cuda(),
                                        .stream = model.stream()};
    stoker::Loader loader(digits, options);
    stoker::GraphLoader graph_loader(digits, options);
    const stoker::Batch constant = stoker::Loader(digits, options).next();
    const auto train = [&](const stoker::Batch& batch) {
      model.forward(batch);
      model.backward();
      model.update(solver.first_step, solver.bias_factor);
    };
    const Work unfed = [&] { train(constant); };
    const auto seconds =
        race(model.stream().get(),
             {unfed, [&] { train(loader.next()); }, model.capture(unfed, std::vector{1.0F}),
              lenet::capture_training(model, graph_loader, solver, 1)},
             scale_.steps, scale_.rounds);
    for (const int fed : {1, 3}) {
      std::printf("LeNet %s: %.1f us a step, %+.2f%% over a constant batch (goal: 1%%)\n",
                  fed == 1 ? "with Loader" : "in a graph", 1e6 * seconds[fed],
                  100 * (seconds[fed] / seconds[fed - 1] - 1));
    }
  }

 private:
  static std::int64_t rows_in(std::size_t bytes, std::size_t row_bytes) {
    return static_cast<std::int64_t>(std::max<std::size_t>(bytes / row_bytes, 1));
  }

  [[nodiscard]] stoker::Loader loader_for(const Workload& work, std::int64_t rows,
                                          std::int64_t batch, stoker::Placement placement) const {
    return stoker::Loader(work.data(rows), {.batch_size = batch,
                                            .transforms = {work.transform},
                                            .device = stoker::Device::cuda(),
                                            .stream = stream_.get(),
                                            .placement = placement});
  }

  [[nodiscard]] std::vector<double> time(const std::vector<Work>& works) const {
    return race(stream_.get(), works, scale_.epochs, scale_.rounds);
  }

  Scale scale_;
  std::shared_ptr<CUstream_st> stream_;
};

void measure(std::set<std::string_view> parts) {
  const bool tiny = parts.erase("--tiny") > 0;
  const std::set<std::string_view> all = {"resident", "streamed", "lenet"};
  if (!std::ranges::includes(all, parts)) {
    throw std::invalid_argument("give any of --tiny, resident, streamed and lenet");
  }
  if (parts.empty()) parts = all;
  const Ceilings ceilings(tiny ? Scale{1 << 16, 1 << 15, 2, 1, 1, 1}
                               : Scale{1 << 30, 1 << 28, 1024, 8, 600, 7});
  if (parts.contains("resident")) {
    for (const Workload& work : workloads()) ceilings.resident(work);
    for (const Workload& work : workloads()) ceilings.resident_as_usual(work);
    for (const bool padded : {false, true}) ceilings.resident_tokens(padded);
  }
  if (parts.contains("streamed")) {
    for (const Workload& work : workloads()) ceilings.streamed(work);
  }
  if (parts.contains("lenet")) ceilings.lenet();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // a run that is cut short keeps its figures
  bench::measure({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "gpu_ceilings: %s\n", error.what());
  return 1;
}
