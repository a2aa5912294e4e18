// What is read from the disk, going by the pages that the kernel then holds.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <set>
#include <sstream>

#include "core/machine.hpp"
#include "dataset/internals.hpp"
#include "sources/numpy/npy.hpp"
#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

namespace fs = std::filesystem;
const std::size_t page_bytes = sysconf(_SC_PAGESIZE);

std::size_t cached_pages(const fs::path& path) {
  const std::size_t size = fs::file_size(path);
  const int file = ::open(path.c_str(), O_RDONLY);
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
  std::vector<unsigned char> states((size + page_bytes - 1) / page_bytes);
  mincore(start, size, states.data());
  munmap(start, size);
  close(file);
  return std::ranges::count_if(states, [](unsigned char state) { return (state & 1) != 0; });
}

// Mapped pages stay, so this process first lets go of its own.
void evict(const fs::path& path) {
  std::istringstream maps(contents_of("/proc/self/maps"));
  for (std::string line; std::getline(maps, line);) {
    if (!line.ends_with(fs::canonical(path).native())) continue;
    const std::size_t begin = std::stoull(line, nullptr, 16);
    const std::size_t end = std::stoull(line.substr(line.find('-') + 1), nullptr, 16);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    madvise(reinterpret_cast<void*>(begin), end - begin, MADV_DONTNEED);
  }
  const int file = ::open(path.c_str(), O_RDONLY);
  fdatasync(file);
  posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  close(file);
}

class ColdFiles : public testing::Test {
 protected:
  void SetUp() override {
    folder_.write("file", std::string(1 << 20, 'x'));
    evict(file_);
    if (cached_pages(file_) > 0) GTEST_SKIP() << "TMPDIR is not on a disk";
    fs::remove(file_);
  }

  // 32 MiB or so, in rows of `bytes` whose label is their number.
  Dataset write(const std::string& format, std::int64_t bytes = 4000) {
    const std::int64_t size = (32 << 20) / bytes;
    const Dataset rows =
        zip(from_arrays({Array::own("data", std::vector<std::uint8_t>(size * bytes, 7), {bytes})}),
            from_arrays({Array::own("label", rows_below(size))}));
    if (format == "lmdb") {
      write_lmdb(rows, folder_ / "lmdb", {.overwrite = true});
      fs::rename(folder_ / "lmdb/data.mdb", file_);
      return open_lmdb(file_);
    }
    if (format == "csv") {
      std::string text;
      for (std::int64_t row = 0; row < size; ++row) {
        text += std::string(bytes, ' ') + "7," + std::to_string(row) + '\n';
      }
      return open_csv(folder_.write("file", text), {.dtype = DType::u8, .delimiter = ','});
    }
    if (format == "idx") {
      write_idx(rows.select({"data"}), file_, "", {.overwrite = true});
    } else {
      folder_.write("file", make_npy_header(rows.schema()[0], size) + std::string(size * bytes, 7));
    }
    return zip(open(file_), rows.select({"label"}));
  }

  static Dataset beyond_memory(const Dataset& data) {
    return concat(std::vector(host_memory_allowed() / (30 << 20) + 1, data));
  }

  // Pages read from the disk, over those that the first 4 MiB of rows touch.
  double excess(const Dataset& data, LoaderOptions options, std::size_t row_bytes = 4000) {
    options.batch_size = 8;
    evict(file_);
    Loader loader(data, options);
    access_ = loader.plan().file_access;
    std::set<std::size_t> pages;
    std::size_t rows = 0;
    for (const Batch& batch : loader.epoch()) {
      Extents extents;
      source_of(data)->locate(batch.rows(), extents);
      for (const Extent& extent : extents) {
        EXPECT_LT(extent.end - extent.begin - row_bytes, 32);
        for (auto at = extent.begin / page_bytes; at * page_bytes < extent.end; ++at) {
          pages.insert(at);
        }
      }
      rows += batch.size();
      if (rows * row_bytes >= 4 << 20) break;
    }
    return static_cast<double>(cached_pages(file_)) / static_cast<double>(pages.size());
  }

  Folder folder_;
  fs::path file_ = folder_ / "file";
  FileAccess access_{};
};

TEST_F(ColdFiles, BeyondMemoryCostOnlyThePagesOfTheirRows) {
  // The pages of coming rows count too, as far as the worker has got. An LMDB's rows share none, so
  // at depth 2 the coming ones alone could pass the limit.
  for (const auto& [format, depth] : {std::pair{"npy", 2}, {"idx", 2}, {"lmdb", 1}, {"csv", 2}}) {
    const Dataset data = beyond_memory(write(format));
    EXPECT_LT(excess(data, {.depth = depth, .threads = 1}), 2) << format;
    EXPECT_EQ(access_, FileAccess::rows_only);
  }
  EXPECT_LT(excess(beyond_memory(write("npy", 32'000)), {.threads = 0}, 32'000), 2);
}

TEST_F(ColdFiles, AreJudgedByTheFileThroughEveryView) {
  const Dataset data = write("npy");
  const Dataset side = beyond_memory(data).split(1e-4).first.cast(DType::f32);
  EXPECT_LT(excess(side, {.order = Order::sequential}), 2);
  EXPECT_EQ(access_, FileAccess::rows_only);

  Rows scattered = rows_below(256);
  for (std::int64_t& row : scattered) row *= 31;
  EXPECT_LT(excess(data.subset(scattered), {}), 2);
  EXPECT_EQ(access_, FileAccess::read_ahead);
  EXPECT_LT(excess(data.subset(scattered), {.order = Order::sequential, .shard = {1, 2}}), 2);

  evict(file_);
  const Loader resident(data.subset(scattered),
                        {.batch_size = 1, .placement = Placement::resident});
  EXPECT_LT(cached_pages(file_) * page_bytes, 2 * 256 * (4000 + page_bytes));
}

TEST_F(ColdFiles, AreReadInOneWayByEachLoader) {
  const Dataset data = beyond_memory(write("npy"));
  Loader in_order(data, {.batch_size = 1, .order = Order::sequential, .threads = 0});
  EXPECT_LT(excess(data, {.threads = 1}), 2);
  // Advice on a mapping would bind every loader, and outlast its own.
  EXPECT_THAT(contents_of("/proc/self/smaps"), testing::Not(testing::ContainsRegex(" (rr|sr) ")));
  EXPECT_EQ(in_order.next().rows(), Rows{0});
}

TEST_F(ColdFiles, ThatFitAreReadWholeAndThenLeftAlone) {
  const Dataset data = write("idx");
  evict(file_);
  Loader loader(data, {.batch_size = 100});
  EXPECT_EQ(loader.plan().file_access, FileAccess::read_ahead);
  EXPECT_GT(loader.plan().threads, 0);
  for (int step = 0; step < 2 * loader.steps_per_epoch(); ++step) {
    const Batch batch = loader.next();
    ASSERT_EQ(elements<std::int64_t>(batch["label"]), batch.rows());
  }
  const Plan warm = Loader(data, {.batch_size = 100}).plan();
  EXPECT_EQ(warm.file_access, FileAccess::cached);
  EXPECT_EQ(warm.threads, 0);
  EXPECT_EQ(Loader(numbered(1), {.batch_size = 1}).plan().file_access, FileAccess::none);
}

TEST_F(ColdFiles, OfAnotherUserAreSeenToBeCold) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can become another user";
  const Dataset data = write("npy");
  const auto access_as_nobody = [&] {
    const pid_t child = fork();
    if (child == 0) {
      if (setuid(65534) != 0) _exit(99);
      _exit(static_cast<int>(Loader(data, {.batch_size = 1, .threads = 0}).plan().file_access));
    }
    int status = 0;
    waitpid(child, &status, 0);
    return static_cast<FileAccess>(WEXITSTATUS(status));
  };
  EXPECT_EQ(access_as_nobody(), FileAccess::cached);
  evict(file_);
  EXPECT_EQ(access_as_nobody(), FileAccess::read_ahead);
}

TEST_F(ColdFiles, OpeningAnLmdbReadsItsKeysAndNotItsValues) {
  const std::int64_t size = write("lmdb", 3000).size();
  evict(file_);
  EXPECT_EQ(open_lmdb(file_).size(), size);
  constexpr std::size_t kKeyBytes = 26;  // with its node
  EXPECT_LT(cached_pages(file_) * page_bytes, 2 * kKeyBytes * size);
}

}  // namespace
}  // namespace stoker::test
