// A program of its own, because it counts allocations by replacing operator new.
#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <new>
#include <thread>

#include "support/files.hpp"
#include "support/sequences.hpp"

namespace {

std::atomic<std::int64_t> allocations = 0;
std::atomic<std::int64_t> live_allocations = 0;
std::atomic<std::int64_t> failing_allocation = 0;

}  // namespace

void* operator new(std::size_t bytes) {
  void* memory = ++allocations == failing_allocation ? nullptr : std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  ++live_allocations;
  return memory;
}

void operator delete(void* memory) noexcept {
  if (memory != nullptr) --live_allocations;
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

namespace stoker::test {
namespace {

std::int64_t entries_in(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

std::int64_t mapped_pages() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages;
}

class Resources : public testing::Test {
 protected:
  Resources() {
    write_lmdb(numbered(600), folder_ / "lmdb");
    write_csv(numbered(600), folder_ / "a.csv");
  }

  [[nodiscard]] Dataset open_kind(int kind) const {
    if (kind % 4 == 0) return numbered(600);
    if (kind % 4 == 1) return open_lmdb(folder_ / "lmdb");
    return kind % 4 == 2 ? open_csv(folder_ / "a.csv") : stream_csv(folder_ / "a.csv");
  }

  void abandon_loader(int kind, int threads) const {
    Loader loader(open_kind(kind), {.batch_size = 2, .threads = threads, .shuffle_window = 8});
    for (int step = 0; step < kind % 7; ++step) EXPECT_EQ(loader.next().size(), 2);
  }

  Folder folder_;
};

TEST_F(Resources, AreAllReturnedByLoadersDestroyedMidEpoch) {
  // The C library keeps the stacks and arenas of threads that have ended.
  mallopt(M_ARENA_MAX, 1);
  for (int i = 0; i < 20; ++i) abandon_loader(i, 3);
  const std::int64_t live = live_allocations;
  const std::int64_t descriptors = entries_in("/proc/self/fd");
  const std::int64_t pages = mapped_pages();
  for (int i = 0; i < 1000; ++i) abandon_loader(i, i % 3);

  EXPECT_EQ(live_allocations, live);
  EXPECT_EQ(entries_in("/proc/self/fd"), descriptors);
  EXPECT_LT(mapped_pages() - pages, 500);
  // A joined thread leaves the kernel's list a moment later.
  for (int i = 0; i < 100'000 && entries_in("/proc/self/task") > 1; ++i) std::this_thread::yield();
  EXPECT_EQ(entries_in("/proc/self/task"), 1);
}

TEST_F(Resources, AreNotAllocatedOnceALoaderIsMade) {
  for (int kind = 0; kind < 3; ++kind) {
    for (const int threads : {0, 2}) {
      Loader loader(open_kind(kind),
                    {.batch_size = 7, .transforms = {{.scale = {2}}}, .threads = threads});
      const std::int64_t before = allocations;
      Batch batch = loader.next();
      for (int step = 0; step < 1000; ++step) batch = loader.next();
      EXPECT_EQ(allocations, before) << kind << " " << threads;
    }
  }
}

TEST_F(Resources, AreNotAllocatedForOwnCodeOrDrawsOnceWarm) {
  const Field noise{"noise", DType::f64, {2}};
  const Dataset data = numbered_samples(600)
                           .map({{"twice", DType::i64, {}}},
                                [](const Sample& in, Sample& out) {
                                  out.set<std::int64_t>("twice")[0] =
                                      2 * in.get<std::int64_t>("label")[0];
                                })
                           .augment({noise}, [](const Sample& /*in*/, Sample& out, Random& random) {
                             out.set<double>("noise", {2})[1] = random.normal();
                           });
  for (const int threads : {0, 2}) {
    for (const std::size_t weights : {0, 1200}) {
      Loader loader(
          mix({data, data}, {1, 2}),
          {.batch_size = 7, .threads = threads, .weights = std::vector<double>(weights, 1)});
      const std::int64_t before = allocations;
      Batch batch = loader.next();
      for (int step = 0; step < 1000; ++step) batch = loader.next();
      EXPECT_EQ(allocations, before) << threads << " " << weights;
    }
  }
}

TEST_F(Resources, AreNotAllocatedForSequencesOnceWarm) {
  const Dataset stored = ragged(counting({3, 0, 90, 5, 9, 1, 77, 20, 20}));
  const Dataset made = stored.map(stored.schema(), [](const Sample& in, Sample& out) {
    const std::span values = in.get<std::uint16_t>("data");
    std::ranges::copy(values, out.set<std::uint16_t>("data", {std::ssize(values)}).begin());
  });
  for (const Dataset& data : {stored, made, made.pack({100}), made.windows({8, 0, 1})}) {
    const bool varies = data.schema() == stored.schema();
    Loader loader(data, {.batch_size = 2, .threads = 0, .group_by_length = varies ? 1 << 20 : 0});
    Batch batch = loader.next();
    for (int step = 0; step < 100; ++step) batch = loader.next();
    const std::int64_t before = allocations;
    for (int step = 0; step < 1000; ++step) batch = loader.next();
    EXPECT_EQ(allocations, before) << data.describe();
  }
}

TEST_F(Resources, AreReturnedWhicheverAllocationFails) {
  const std::int64_t descriptors = entries_in("/proc/self/fd");
  for (const Dataset& data : {numbered(6), numbered_source(6), numbered_stream(6)}) {
    const std::int64_t live = live_allocations;
    int failures = 0;
    for (std::int64_t nth = 1; nth == 1 || allocations >= failing_allocation; ++nth) {
      failing_allocation = allocations + nth;
      try {
        Loader loader(data, {.batch_size = 2, .threads = 2, .shuffle_window = 2});
        const Batch batch = loader.next();
      } catch (const std::exception&) {
        ++failures;
      }
      if (live_allocations != live) break;
    }
    failing_allocation = 0;
    EXPECT_EQ(live_allocations, live);
    EXPECT_GT(failures, 20);
  }
  EXPECT_EQ(entries_in("/proc/self/fd"), descriptors);
}

}  // namespace
}  // namespace stoker::test
