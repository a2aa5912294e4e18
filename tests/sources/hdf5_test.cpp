// Threads, memory, and sharing libhdf5 with the program. What files hold is tested from Python.
#include <hdf5.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "dataset/internals.hpp"
#include "sources/hdf5/sets.hpp"
#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

class Hdf5 : public testing::Test {
 protected:
  static constexpr std::int64_t kSize = 3000;
  enum class Stored { contiguous, chunked, deflated, counted };

  // A filter that changes nothing, and counts the chunks that it unpacks.
  static constexpr H5Z_filter_t kCounting = 300;
  static inline std::atomic<int> unpacked = 0;

  void SetUp() override {
    H5Z_class2_t filter{};
    filter.version = H5Z_CLASS_T_VERS;
    filter.id = kCounting;
    filter.encoder_present = filter.decoder_present = 1;
    filter.name = "counting";
    filter.filter = [](unsigned flags, std::size_t, const unsigned*, std::size_t bytes,
                       std::size_t*, void**) {
      if ((flags & H5Z_FLAG_REVERSE) != 0) ++unpacked;
      return bytes;
    };
    ASSERT_GE(H5Zregister(&filter), 0);
    unpacked = 0;
  }

  // The rows of `numbered`. Each has its data in two chunks.
  std::filesystem::path write(Stored stored, hsize_t chunk_rows = 100) const {
    const std::filesystem::path path = folder_ / "data.h5";
    const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const std::array<hsize_t, 2> extents = {kSize, 3};
    const std::array<hsize_t, 2> chunk = {chunk_rows, 2};
    for (const int rank : {2, 1}) {
      const hid_t space = H5Screate_simple(rank, extents.data(), nullptr);
      const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
      if (stored != Stored::contiguous) H5Pset_chunk(creation, rank, chunk.data());
      if (stored == Stored::deflated) H5Pset_shuffle(creation);
      if (stored == Stored::deflated) H5Pset_deflate(creation, 1);
      if (stored == Stored::counted && rank == 2) H5Pset_filter(creation, kCounting, 0, 0, nullptr);
      const char* const name = rank == 2 ? "data" : "label";
      const hid_t set = H5Dcreate2(file, name, rank == 2 ? H5T_IEEE_F32BE : H5T_STD_I32LE, space,
                                   H5P_DEFAULT, creation, H5P_DEFAULT);
      const Values values = values_of(numbered(kSize), name);
      EXPECT_GE(H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), 0);
      H5Dclose(set);
      H5Pclose(creation);
      H5Sclose(space);
    }
    H5Fclose(file);
    std::filesystem::last_write_time(path, last_write_time(path) - std::chrono::hours(1));
    return path;
  }

  static Dataset open_with(hdf5::BlockCache& cache, const std::filesystem::path& path) {
    return hdf5::open_sets(map_file(File::open(path)), "data.h5", {}, cache).data;
  }

  static void expect_every_row(const Dataset& data, int threads, Order order = Order::shuffle) {
    Loader loader(data, {.batch_size = 50, .order = order, .threads = threads});
    Rows rows = epoch_rows(loader);
    std::ranges::sort(rows);
    EXPECT_EQ(rows, rows_below(kSize));
  }

  Folder folder_;
};

TEST_F(Hdf5, ManyWorkersOfManyLoadersGetTheRightRowsWhateverTheCacheHolds) {
  for (const Stored stored : {Stored::chunked, Stored::deflated, Stored::counted}) {
    const std::filesystem::path path = write(stored, 70);
    for (const std::size_t limit : {0, 4000, 1 << 20}) {
      hdf5::BlockCache cache(limit);
      const Dataset data = open_with(cache, path);
      const std::jthread same([&] { expect_every_row(data, 3); });
      const std::jthread other(
          [&] { expect_every_row(open_with(cache, path), 2, Order::sequential); });
      expect_every_row(data, 0);
    }
  }
}

TEST_F(Hdf5, ShufflesUnpackEachChunkOnceIfTheSetFits) {
  const Dataset data = open_hdf5(write(Stored::counted));
  expect_every_row(data, 4);
  expect_every_row(data, 0);
  EXPECT_EQ(unpacked, 2 * kSize / 100);
}

TEST_F(Hdf5, APassInOrderUnpacksEachChunkOnceAndKeepsNoMoreThanTheLimit) {
  hdf5::BlockCache cache(10'000);
  const Dataset data = open_with(cache, write(Stored::counted)).select({"data"});
  for (const int passes : {1, 2}) {
    for (std::int64_t row = 0; row < kSize; ++row) static_cast<void>(data.read(row));
    EXPECT_EQ(unpacked, passes * 2 * kSize / 100);
  }
}

TEST_F(Hdf5, ChunksTooLargeToKeepAreUnpackedOnceForEachEighthOfTheLimit) {
  hdf5::BlockCache cache(8 * 1000 * 3 * sizeof(float));
  expect_every_row(open_with(cache, write(Stored::counted, kSize)), 2);
  EXPECT_EQ(unpacked, 2 * kSize / 1000);
}

TEST_F(Hdf5, ContiguousSetsAreReadInPlaceAndAhead) {
  const Dataset data = open_hdf5(write(Stored::contiguous));
  EXPECT_TRUE(source_of(data)->storage().cheap);
  Extents extents;
  source_of(data)->locate(Rows{7}, extents);
  ASSERT_EQ(extents.size(), 2);
  EXPECT_EQ(contents_of(folder_ / "data.h5").substr(extents[1].begin, 4),
            std::string("\7\0\0\0", 4));
  expect_every_row(data, 2);
}

TEST_F(Hdf5, AFileThatIsDeletedStaysReadableAndOneThatChangesIsRefused) {
  for (const Stored stored : {Stored::contiguous, Stored::deflated, Stored::counted}) {
    const Dataset deleted = open_hdf5(write(stored));
    std::filesystem::remove(folder_ / "data.h5");
    expect_every_row(deleted, 2);

    const Dataset data = open_hdf5(write(stored));
    EXPECT_NO_THROW(static_cast<void>(data.read(0)));
    std::filesystem::resize_file(folder_ / "data.h5", 100);
    for (const std::int64_t row : {0, 2000}) {
      EXPECT_THAT([&] { return data.read(row); }, fails_with<DataError>("has changed"));
    }
  }
}

TEST_F(Hdf5, TheProgramKeepsItsErrorPrinterWhichIsNotCalled) {
  const std::filesystem::path path = write(Stored::deflated);
  H5E_auto2_t printer = nullptr;
  void* data = nullptr;
  H5Eget_auto2(H5E_DEFAULT, &printer, &data);
  int calls = 0;
  H5Eset_auto2(
      H5E_DEFAULT, [](hid_t, void* count) { return ++*static_cast<int*>(count); }, &calls);
  EXPECT_THAT([&] { return open_hdf5(path, {.data = "lost"}); }, fails_with<OptionError>("lost"));
  EXPECT_EQ(calls, 0);
  EXPECT_LT(H5Sclose(H5I_INVALID_HID), 0);
  EXPECT_EQ(calls, 1);
  H5Eset_auto2(H5E_DEFAULT, printer, data);
}

TEST_F(Hdf5, TheProgramMayOpenTheSameFileToWriteAndMayCloseTheLibrary) {
  const std::filesystem::path path = write(Stored::deflated);
  const Dataset data = open_hdf5(path);
  static_cast<void>(data.read(0));
  H5close();
  // These get the numbers that the data set's had.
  std::vector<hid_t> own = {H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)};
  for (int i = 0; i < 1000; ++i) own.push_back(H5Dopen2(own[0], "label", H5P_DEFAULT));
  expect_every_row(data, 2);
  for (const hid_t id : own) EXPECT_EQ(H5Idec_ref(id), 0);

  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  EXPECT_GE(file, 0);
  H5Fclose(file);
}

TEST_F(Hdf5, NothingStaysOpenOnceTheDataSetIsGone) {
  const auto open_objects = [] { return H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL); };
  std::optional data = open_hdf5(write(Stored::deflated));
  expect_every_row(*data, 2);
  EXPECT_GT(open_objects(), 0);
  data.reset();
  EXPECT_EQ(open_objects(), 0);
}

TEST_F(Hdf5, AChildReadsWhatAWorkerWasUnpackingAtTheFork) {
  const Dataset data = open_hdf5(write(Stored::deflated));
  // A block that stays half loaded for as long as the test likes.
  const hdf5::BlockCache::Request request{this, 0, 1, true};
  std::atomic<bool> started = false;
  std::atomic<bool> forked = false;
  std::jthread worker([&] {
    hdf5::BlockCache::shared().get(request, [&] {
      started = true;
      started.notify_one();
      forked.wait(false);
      return hdf5::Block{nullptr, "parent"};
    });
  });
  started.wait(false);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // a hang fails
    const auto load = [] { return hdf5::Block{nullptr, "child"}; };
    EXPECT_EQ(hdf5::BlockCache::shared().get(request, load)->damage, "child");
    expect_every_row(data, 0);
    _exit(HasFailure() ? 1 : 0);
  }
  forked = true;
  forked.notify_one();
  worker.join();
  hdf5::BlockCache::shared().forget(this);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  expect_every_row(data, 2);
}

TEST_F(Hdf5, ARowOfAListNamesItsOwnFile) {
  write(Stored::deflated);
  const Dataset data = open_hdf5(folder_.write("list", "data.h5\ndata.h5\n"));
  EXPECT_EQ(data.size(), 2 * kSize);
  EXPECT_THAT(data.origin(kSize + 7), testing::ContainsRegex("data.h5\".* 7$"));
  EXPECT_THAT([&] { return open_hdf5(folder_.write("binary", "\1\2\3")); },
              fails_with<DataError>("is not an HDF5 file or a list"));
}

}  // namespace
}  // namespace stoker::test
