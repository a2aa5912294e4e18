// How the first batch of a token file grows with its size, and packing with the number of
// sequences. Makes a sparse file of 200 GB in TMPDIR, which must be on a disk.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <random>
#include <stoker/stoker.hpp>

namespace {

constexpr int kRounds = 15;

template <class Work>
double milliseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

double median_of(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// Each file is new, so none of it is in the page cache.
double time_first_batch(std::int64_t tokens) {
  const auto path = std::filesystem::temp_directory_path() / ("tokens-" + std::to_string(getpid()));
  std::ofstream(path).close();
  std::filesystem::resize_file(path, 2 * tokens);
  std::optional<stoker::Loader> loader;
  const double time = milliseconds_of([&] {
    loader.emplace(
        stoker::open_raw(path, {"data", stoker::DType::u16}).windows({.length = 1024, .shift = 1}),
        stoker::LoaderOptions{.batch_size = 32,
                              .transforms = {{.dtype = stoker::DType::i64},
                                             {.field = "label", .dtype = stoker::DType::i64}}});
    static_cast<void>(loader->next());
  });
  std::filesystem::remove(path);
  return time;
}

void compare_token_files() {
  std::vector<double> small;
  std::vector<double> large;
  for (int round = 0; round < kRounds; ++round) {
    small.push_back(time_first_batch(1'000'000));
    large.push_back(time_first_batch(100'000'000'000));
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf(
      "first shuffled batch: %.2f ms of a million tokens, %.2f ms of 100 billion; peak "
      "memory %.1f MB\n",
      median_of(small), median_of(large), static_cast<double>(usage.ru_maxrss) * 1024e-6);
}

// Packing reads no values, so they can be pages that were never written.
void compare_packings(const char* name, const std::function<std::int64_t()>& next_length) {
  constexpr std::int64_t kLength = 2048;
  std::vector<std::int64_t> offsets{0};
  while (offsets.size() <= 1'000'000) offsets.push_back(offsets.back() + next_length());
  const auto values = std::make_unique_for_overwrite<std::uint8_t[]>(offsets.back());
  const stoker::Dataset all =
      stoker::from_ragged(stoker::Array::borrow("data", std::span(values.get(), offsets.back())),
                          stoker::Array::borrow("offsets", offsets));
  std::vector<double> tenth;
  std::vector<double> whole;
  std::int64_t rows = 0;
  for (int round = 0; round < kRounds; ++round) {
    tenth.push_back(milliseconds_of([&] { rows = all.slice(0, 100'000).pack({kLength}).size(); }));
    whole.push_back(
        milliseconds_of([&] { rows = all.slice(0, 1'000'000).pack({kLength}).size(); }));
  }
  std::printf(
      "packing a million of %s lengths: %.1f ms, %.1fx a tenth of them; %.3f%% padding\n", name,
      median_of(whole), median_of(whole) / median_of(tenth),
      100 - 100 * static_cast<double>(offsets.back()) / static_cast<double>(rows * kLength));
}

}  // namespace

int main() try {
  compare_token_files();
  std::mt19937_64 engine(std::random_device{}());
  compare_packings("uniform", [&] { return std::uniform_int_distribution(1, 2048)(engine); });
  compare_packings("log-normal", [&] {
    return std::clamp<std::int64_t>(std::llround(std::lognormal_distribution(5.5, 1.0)(engine)), 1,
                                    2048);
  });
} catch (const std::exception& error) {
  std::fprintf(stderr, "sequences: %s\n", error.what());
  return 1;
}
