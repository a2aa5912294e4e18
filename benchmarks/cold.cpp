// Shuffled records from a cold file, beside a bare loop that keeps the disk's queue deep. Writes
// 2 GB to TMPDIR, which must be on a disk.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <functional>
#include <numeric>
#include <random>
#include <stdexcept>
#include <stoker/stoker.hpp>
#include <thread>

namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::int64_t kFileBytes = 2'048'000'000;
constexpr std::int64_t kHeaderBytes = 128;
constexpr std::int64_t kBatch = 64;
constexpr int kRounds = 7;

// An npy file of random bytes.
struct Records {
  explicit Records(std::int64_t each) : bytes(each), count(kFileBytes / each) {
    std::string header = "{'descr': '|u1', 'fortran_order': False, 'shape': (" +
                         std::to_string(count) + ", " + std::to_string(bytes) + "), }";
    header.resize(kHeaderBytes - 11, ' ');
    std::ofstream file(path, std::ios::binary);
    file << std::string("\x93NUMPY\1\0\x76\0", 10) << header << '\n';
    std::vector<std::uint64_t> record(bytes / 8);
    std::mt19937_64 random(1);
    for (std::int64_t i = 0; i < count; ++i) {
      std::ranges::generate(record, std::ref(random));
      file.write(reinterpret_cast<const char*>(record.data()), bytes);
    }
    if (!file.flush()) throw std::runtime_error("cannot write " + path.string());
  }
  ~Records() { unlink(path.c_str()); }
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;

  void evict() const {
    const int file = open(path.c_str(), O_RDONLY);
    fdatasync(file);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    close(file);
  }

  std::int64_t bytes;
  std::int64_t count;
  fs::path path = fs::temp_directory_path() / ("stoker-cold-" + std::to_string(getpid()));
};

// Two threads read each record with pread, having asked the kernel for it `ahead` records before.
Clock::time_point bare_loop(const Records& records, std::int64_t wanted, std::int64_t ahead) {
  std::vector<std::int64_t> offsets(records.count);
  std::iota(offsets.begin(), offsets.end(), 0);
  std::ranges::shuffle(offsets, std::mt19937(std::random_device()()));
  for (std::int64_t& offset : offsets) offset = kHeaderBytes + offset * records.bytes;
  const int file = open(records.path.c_str(), O_RDONLY);
  posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM);
  std::atomic<std::int64_t> next = 0;
  const auto work = [&] {
    std::vector<char> batch(kBatch * records.bytes);
    for (std::int64_t first = 0; (first = next.fetch_add(kBatch)) < wanted;) {
      const std::int64_t end = ahead > 0 ? std::min(wanted, first + ahead + kBatch) : 0;
      for (std::int64_t i = first > 0 ? first + ahead : 0; i < end; ++i) {
        posix_fadvise(file, offsets[i], records.bytes, POSIX_FADV_WILLNEED);
      }
      for (std::int64_t i = first; i < std::min(wanted, first + kBatch); ++i) {
        char* const to = &batch[(i - first) * records.bytes];
        if (pread(file, to, records.bytes, offsets[i]) != records.bytes) std::abort();
      }
    }
  };
  std::thread other(work);
  work();
  other.join();
  const Clock::time_point end = Clock::now();
  close(file);
  return end;
}

// Returns when the last batch came, which is before the file is closed.
Clock::time_point load(const Records& records, std::int64_t wanted) {
  stoker::Loader loader(stoker::open(records.path),
                        {.batch_size = kBatch, .seed = std::random_device()()});
  for (std::int64_t rows = 0; rows < wanted;) rows += loader.next().size();
  return Clock::now();
}

using Contestant = std::function<Clock::time_point()>;

double seconds_cold(const Records& records, const Contestant& work) {
  records.evict();
  const Clock::time_point start = Clock::now();
  return std::chrono::duration<double>(work() - start).count();
}

double bytes_from_disk() {
  std::ifstream figures("/proc/self/io");
  std::string word;
  while (figures >> word && word != "read_bytes:") continue;
  double bytes = 0;
  figures >> bytes;
  return bytes;
}

// The file, over and over, until it is twice the machine's memory.
double excess_beyond_memory(const Records& records, std::int64_t wanted) {
  const std::int64_t page = sysconf(_SC_PAGESIZE);
  records.evict();
  const stoker::Dataset data = stoker::concat(
      std::vector(2 * sysconf(_SC_PHYS_PAGES) * page / kFileBytes + 1, stoker::open(records.path)));
  const double before = bytes_from_disk();
  std::vector<bool> touched(kFileBytes / page + 2);
  stoker::Loader loader(data, {.batch_size = kBatch});
  for (std::int64_t rows = 0; rows < wanted; rows += kBatch) {
    for (const std::int64_t row : loader.next().rows()) {
      const std::int64_t start = kHeaderBytes + row % records.count * records.bytes;
      std::fill(touched.begin() + start / page,
                touched.begin() + (start + records.bytes - 1) / page + 1, true);
    }
  }
  return (bytes_from_disk() - before) /
         static_cast<double>(std::count(touched.begin(), touched.end(), true) * page);
}

void measure(std::int64_t bytes, std::int64_t wanted) {
  const Records records(bytes);
  const std::vector<Contestant> contestants = {
      [&] { return load(records, wanted); }, [&] { return bare_loop(records, wanted, 256); },
      [&] { return bare_loop(records, wanted, 0); }, [&] { return load(records, records.count); }};
  std::vector<std::vector<double>> seconds(contestants.size());
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < contestants.size(); ++i) {
      seconds[i].push_back(seconds_cold(records, contestants[i]));
    }
  }
  const auto rate = [&](std::size_t contestant, std::int64_t rows) {
    std::ranges::sort(seconds[contestant]);
    return static_cast<double>(rows) / seconds[contestant][kRounds / 2];
  };
  const double stoker = rate(0, wanted);
  std::printf("%7ld %8ld %9.0f %9.0f %9.0f %7.2f %12.0f %7.2f\n", bytes, wanted, stoker,
              rate(1, wanted), rate(2, wanted), stoker / std::max(rate(1, wanted), rate(2, wanted)),
              rate(3, records.count), excess_beyond_memory(records, wanted));
  std::fflush(stdout);
}

}  // namespace

int main() try {
  std::puts("  bytes  records    Stoker  bare loop  no ahead   ratio  whole epoch  excess");
  measure(4096, 30'000);
  measure(110'000, 6400);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
