// What `open` does with the options of other formats, and the words for options.
#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

TEST(Open, OptionsGivenToASiblingFormatAreRefused) {
  const Folder folder;
  const auto text = folder.write("a.csv", "price,area\n1.5,2\n2.5,3\n");
  EXPECT_THAT([&] { return open(text, {.table = {.label = "price"}}); },
              fails_with<OptionError>("Give them in `csv`"));
  const Dataset both = open(text, {.csv = {.label = "price"}, .table = {.label = "price"}});
  EXPECT_EQ(values_of(both, "label"), (std::vector{1.5, 2.5}));

  const auto table = folder.write("a.parquet", "PAR1\x15\x04 and the rest PAR1");
  EXPECT_THAT([&] { return open(table, {.csv = {.label = "price"}}); },
              fails_with<OptionError>("Give them in `table`"));
  EXPECT_THAT([&] { return open(table, {.csv = {.dtype = DType::f64}}); },
              fails_with<OptionError>("Give them in `table`"));
  EXPECT_THAT([&] { return open(table, {.pictures = {.bgr = true}}); },
              fails_with<OptionError>("Give them in `table.pictures`"));
  EXPECT_THAT([&] { return open(folder / "a-{0..1}.tar", {.pictures = {.pixels = Pixels::grey}}); },
              fails_with<OptionError>("Give them in `tar.pictures`"));
}

TEST(Open, NamesOfPicturesAsAnIndexAreNoList) {
  const Folder folder;
  for (const std::string start : {",", "\"\",", "\xef\xbb\xbf,"}) {
    const Dataset labels = open(folder.write("a.csv", start + "label\na.jpg,7\nb.jpg,9\n"));
    EXPECT_EQ(values_of(labels, "label"), (std::vector{7.0, 9.0})) << start;
  }
}

TEST(Open, DescriptionsAndDoubtsSpellOptionsAsTheCallerDoes) {
  const Folder folder;
  const Dataset data = open(folder.write("a.csv", "id,label\n16777217,0\n16777219,1\n"));
  const OptionSpelling as_key = [](std::string_view name) { return "my." + std::string(name); };
  EXPECT_THAT(data.describe_with(as_key), testing::HasSubstr("my.delimiter"));
  EXPECT_THAT(data.doubts_with(as_key), testing::ElementsAre(testing::HasSubstr("my.dtype")));
}

}  // namespace
}  // namespace stoker::test
