#include <sys/resource.h>

#include <fstream>

#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

namespace fs = std::filesystem;

class ChangedFiles : public testing::TestWithParam<std::string> {
 protected:
  // Of the same size, whichever the rows. Dated, since a clock's tick can outlast a test.
  fs::path write(const std::string& name, const Dataset& data) const {
    const fs::path path = folder_ / name;
    if (GetParam() == "lmdb") write_lmdb(data, folder_ / "folder", {.overwrite = true});
    if (GetParam() == "lmdb") fs::rename(folder_ / "folder/data.mdb", path);
    if (GetParam() == "npz") write_npz(data, path);
    if (GetParam() == "idx") write_idx(data.select({"data"}), path, "");
    if (GetParam() == "csv" || GetParam() == "stream") write_csv(data, path);
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(1));
    return path;
  }

  Dataset opened() const { return GetParam() == "stream" ? stream_csv(path_) : open(path_); }

  // The rest of the epoch must be the old rows, up to an error if `refused`.
  static void expect_old_rows(Loader& loader, bool refused) {
    const auto finish = [&] {
      for (const Batch& batch : loader.epoch()) {
        const std::vector values = elements<float>(batch["data"]);
        for (std::size_t i = 0; const std::int64_t row : batch.rows()) {
          ASSERT_EQ(values[3 * i++], 10 * row);
        }
      }
    };
    if (!refused) return finish();
    EXPECT_THAT(finish, fails_with<DataError>("/data\" has changed since it was opened"));
  }

  static constexpr std::int64_t kSize = 30'000;
  const LoaderOptions options_{.batch_size = 100, .order = Order::sequential, .threads = 0};
  Folder folder_;
  fs::path path_ = write("data", numbered(kSize));
  fs::path other_ = write("other", concat({numbered(kSize).slice(1, kSize), numbered(1)}));
};

TEST_P(ChangedFiles, RewrittenInPlaceGiveAnError) {
  const Dataset data = opened();
  Loader loader(data, options_);
  static_cast<void>(loader.next());
  std::fstream(path_) << contents_of(other_);
  expect_old_rows(loader, true);
  EXPECT_THAT([&] { return standardize(data); }, fails_with<DataError>("has changed"));
}

TEST_P(ChangedFiles, CutToHalfGiveAnError) {
  const Dataset data = opened();
  Loader loader(data, options_);
  static_cast<void>(loader.next());
  fs::resize_file(path_, fs::file_size(path_) / 2);
  expect_old_rows(loader, true);
  if (!data.has_size()) return;
  EXPECT_THAT([&] { return Loader(data, {.batch_size = 1, .placement = Placement::resident}); },
              fails_with<DataError>("has changed"));
}

TEST_P(ChangedFiles, ReplacedByRenamingGiveTheOldRows) {
  Loader loader(opened(), options_);
  static_cast<void>(loader.next());
  fs::rename(other_, path_);
  expect_old_rows(loader, false);
  if (GetParam() != "stream") return expect_old_rows(loader, false);

  // A stream opens its path again for each epoch.
  const Batch batch = loader.next();
  EXPECT_EQ(elements<float>(batch["data"])[0], 10);
  fs::rename(folder_.write("other", "x,label,y,z\n1,2,3,4\n"), path_);
  loader.seek({5, 0});
  EXPECT_THAT([&] { return loader.next(); }, fails_with<DataError>("another layout"));
}

TEST_P(ChangedFiles, RewrittenDuringAReadSpoilItsBatch) {
  const Dataset writer = numbered_source(kSize, [&](std::int64_t row) {
    if (row == 150) fs::last_write_time(path_, fs::file_time_type::clock::now());
  });
  Loader loader(zip(opened(), writer.select({"label"}).rename("label", "row")), options_);
  expect_old_rows(loader, true);
  if (GetParam() != "stream") {
    EXPECT_LT(loader.position().sample, 150);
  }
}

TEST_P(ChangedFiles, AreWatchedByPathWhenDescriptorsAreScarce) {
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit few{40, usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &few);
  std::vector<Dataset> many;
  EXPECT_NO_THROW(while (many.size() < 50) many.push_back(opened()));
  setrlimit(RLIMIT_NOFILE, &usual);

  Loader loader(many.back(), options_);
  expect_old_rows(loader, false);
  fs::resize_file(path_, 100);
  expect_old_rows(loader, true);
}

INSTANTIATE_TEST_SUITE_P(, ChangedFiles, testing::Values("csv", "stream", "lmdb", "npz", "idx"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace stoker::test
