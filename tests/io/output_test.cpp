#include <functional>

#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

using Writer = std::function<void(const Dataset&, const std::filesystem::path&, WriteOptions)>;

std::vector<Writer> writers() {
  return {write_csv, write_lmdb, write_npz,
          [](const Dataset& data, const std::filesystem::path& path, const WriteOptions& options) {
            write_idx(data.select({"data"}), path, {}, options);
          }};
}

TEST(Output, ThatFailsLeavesNothing) {
  const Dataset failing = numbered_source(9000, [](std::int64_t row) {
    if (row == 8000) throw DataError("bad row");
  });
  for (const Writer& write : writers()) {
    const Folder folder;
    const Progress look = [&](std::int64_t /*done*/, std::int64_t /*total*/) {
      EXPECT_FALSE(std::filesystem::exists(folder / "out"));
    };
    EXPECT_THAT([&] { write(failing, folder / "out", {.progress = look}); },
                fails_with<DataError>("bad row"));
    EXPECT_EQ(folder.listing(), "");
    EXPECT_THAT([&] { write(numbered(1), folder / "no" / "out", {}); },
                fails_with<DataError>("no/out", "Check the path"));
  }
}

TEST(Output, ReplacesOnlyWhenToldToAndOnlyOnceWhole) {
  const Folder folder;
  write_csv(numbered(1), folder / "out");
  for (const Writer& write : writers()) {
    const Values before = values_of(open(folder / "out"));
    EXPECT_THAT([&] { write(numbered(2), folder / "out", {}); },
                fails_with<DataError>("`overwrite`"));
    EXPECT_THROW(write(numbered_stream(0), folder / "out", {.overwrite = true}), DataError);
    EXPECT_EQ(values_of(open(folder / "out")), before);

    const Dataset more = numbered_stream(std::ssize(before) / 3 + 1);
    write(more, folder / "out", {.overwrite = true});
    EXPECT_EQ(values_of(open(folder / "out")), values_of(more));
  }
  EXPECT_EQ(folder.listing(), "out");
}

TEST(Output, NeverReplacesAFolderOfOtherFiles) {
  const Folder folder;
  std::filesystem::create_directory(folder / "out");
  folder.write("out/notes", "keep");
  EXPECT_THROW(write_lmdb(numbered(1), folder / "out", {.overwrite = true}), DataError);
  EXPECT_EQ(folder.listing(), "out out/notes");
}

TEST(Output, RefusesToChangeOrLoseAValue) {
  const Folder folder;
  const Dataset precise = from_arrays({Array::own("data", Values{0.5, 0.1})});
  EXPECT_THAT([&] { write_lmdb(precise, folder / "out"); },
              fails_with<DataError>("sample 1", "0.1", "lose precision"));
  EXPECT_THAT([&] { write_idx(numbered(2), folder / "out", {}); },
              fails_with<OptionError>("labels would be lost"));
  const Dataset weighted = zip(numbered(2), from_arrays({Array::own("weight", Values{1, 2})}));
  EXPECT_THAT([&] { write_lmdb(weighted, folder / "out"); }, fails_with<OptionError>("weight"));
  EXPECT_EQ(folder.listing(), "");
}

}  // namespace
}  // namespace stoker::test
