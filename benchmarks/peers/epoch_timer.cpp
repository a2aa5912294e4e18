#include "epoch_timer.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <stdexcept>

namespace bench {
namespace {

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// The array starts on a page, and stays until the process ends.
template <class T>
void read_array(const std::filesystem::path& path, std::span<const T>& array) {
  const std::size_t count = std::filesystem::file_size(path) / sizeof(T);
  T* const start = new (std::align_val_t{4096}) T[count];
  array = {start, count};
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(start), static_cast<std::streamsize>(array.size_bytes()));
}

Workload load_workload(const std::vector<std::string>& words) {
  Workload workload{words.at(2), words.at(3), std::stoi(words.at(4)), words.at(5) == "True", {}, {},
                    {},          {}};
  for (std::size_t i = 6; i < words.size(); ++i) workload.shape.push_back(std::stoi(words[i]));
  std::filesystem::path path = workload.path;
  if (path.extension() != ".bin") return workload;
  workload.shape.size() == 1 ? read_array(path, workload.reals) : read_array(path, workload.pixels);
  read_array(path.replace_extension(".labels"), workload.labels);
  return workload;
}

// The same sums as `digest` in python_peers.py.
void print_digest(const Workload& workload) {
  std::int64_t width = 1;
  for (const std::int64_t extent : workload.shape) width *= extent;
  double samples = 0;
  double labels = 0;
  double squares = 0;
  const auto number_at = [](const Numbers& numbers, std::int64_t place) {
    return std::visit([=](const auto* all) { return static_cast<double>(all[place]); }, numbers);
  };
  const std::int64_t label_width = workload.name == "tokens" ? width : 1;  // the first counts
  open_workload(workload)([&](const Delivered& batch) {
    if (batch.width > 0) width = batch.width;
    for (std::int64_t row = 0; row < batch.rows; ++row, ++samples) {
      const double label = number_at(batch.labels, row * label_width);
      labels += label;
      for (std::int64_t i = 0; i < width; ++i) {
        const double value = number_at(batch.data, row * width + i);
        squares += (label + 1) * static_cast<double>(i + 1) * value * value;
      }
    }
  });
  std::printf("[%.0f, %.0f, %.17g]\n", samples, labels, squares);
}

void print_times(const Workload& workload) {
  const Deliver discard = [](const Delivered& /*batch*/) {};
  const double opened = seconds_now();
  const Epoch epoch = open_workload(workload);
  epoch(discard);
  const double first = seconds_now() - opened;

  std::vector<double> later;
  while (later.empty() || seconds_now() < opened + first + 0.3) {
    const double start = seconds_now();
    epoch(discard);
    later.push_back(seconds_now() - start);
  }
  std::ranges::sort(later);
  std::printf("[%g, %g]\n", first, later[later.size() / 2]);
}

}  // namespace
}  // namespace bench

// time|digest NAME PATH BATCH_SIZE SHUFFLED EXTENT...
int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  (words.at(1) == "time" ? bench::print_times : bench::print_digest)(bench::load_workload(words));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s (this program is for compare.py)\n", error.what());
  return 1;
}
