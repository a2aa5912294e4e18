// Beyond the warm cache: ten times the data, a cold page cache, and a consumer that dawdles. Writes
// 2.5 GB and a million files to TMPDIR, which must be on a disk.
#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <thread>

#include "stand_in.hpp"

namespace {

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double private_megabytes() {
  malloc_trim(0);
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "RssAnon:") continue;
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes * 1024 / 1e6;
}

void evict(const std::filesystem::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY);
  posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
  close(descriptor);
}

stoker::LoaderOptions options_for(stoker::Order order) {
  return {.batch_size = 100, .order = order, .transforms = {{.scale = {1.0 / 256}}}};
}

void measure(const bench::StandIn& files, const char* source, stoker::Order order) {
  evict(files.file(source));
  const double memory_before = private_megabytes();
  double start = seconds_now();
  const stoker::Dataset data = files.open(source);
  stoker::Loader loader(data, options_for(order));
  std::array<double, 6> nanoseconds{};
  for (double& each : nanoseconds) {
    for (const stoker::Batch& batch : loader.epoch()) static_cast<void>(batch);
    const double end = seconds_now();
    each = 1e9 * (end - std::exchange(start, end)) / static_cast<double>(data.size());
  }
  std::sort(nanoseconds.begin() + 1, nanoseconds.end());
  std::printf("| %s | %s | %ld | %.0f | %.0f | %.1f |\n", source,
              order == stoker::Order::shuffle ? "shuffle" : "sequential", data.size(),
              nanoseconds[0], nanoseconds[3], private_megabytes() - memory_before);
}

void measure_idling(const bench::StandIn& files, const char* source) {
  stoker::Loader loader(files.open(source), options_for(stoker::Order::shuffle));
  const stoker::Batch first = loader.next();
  const std::clock_t before = std::clock();
  const double start = seconds_now();
  for (int step = 0; step < 40; ++step) {
    const stoker::Batch batch = loader.next();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  std::printf(
      "%s, 100 ms a step: %.2f%% of a core\n", source,
      100 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / (seconds_now() - start));
}

// Empty files, named as ImageNet's are. Opening lists them, and reads none.
void measure_listing(const std::filesystem::path& folder, int files) {
  for (int number = 0; number < files; ++number) {
    const std::string name = "n0" + std::to_string(1'440'000 + number % 1000);
    std::filesystem::create_directories(folder / name);
    std::ofstream(folder / name / (name + '_' + std::to_string(number) + ".JPEG")).close();
  }
  const double memory_before = private_megabytes();
  std::array<double, 7> seconds{};
  double megabytes = 0;
  for (double& each : seconds) {
    const double start = seconds_now();
    const stoker::Dataset data = stoker::open_pictures(folder);
    each = seconds_now() - start;
    megabytes = private_megabytes() - memory_before;
  }
  std::ranges::sort(seconds);
  std::printf("%d pictures in 1,000 folders: open in %.2f s, and hold %.0f bytes each\n", files,
              seconds[3], 1e6 * megabytes / files);
}

}  // namespace

int main() try {
  const bench::StandIn small(60'000);
  const bench::StandIn large(600'000);
  std::puts("| Source | Order | Rows | Cold, from open (ns a sample) | Warm | Private MB |");
  std::puts("|---|---|--:|--:|--:|--:|");
  for (const char* source : {"idx", "lmdb", "csv"}) {
    for (const stoker::Order order : {stoker::Order::sequential, stoker::Order::shuffle}) {
      measure(small, source, order);
      measure(large, source, order);
    }
  }
  for (const char* source : {"memory", "lmdb", "csv"}) measure_idling(small, source);
  for (const int files : {100'000, 1'000'000}) measure_listing(small.file("pictures"), files);
} catch (const std::exception& error) {
  std::fprintf(stderr, "scaling: %s\n", error.what());
  return 1;
}
