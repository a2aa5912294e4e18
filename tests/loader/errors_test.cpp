#include <atomic>

#include "support/samples.hpp"

namespace stoker::test {
namespace {

struct OwnError {};

void spoil_row_13(std::int64_t row) {
  if (row == 13) throw DataError("row 13 is bad");
}

void expect_error_in_its_place(const Dataset& data, Placement placement, int threads) {
  Loader loader(
      data,
      {.batch_size = 5, .order = Order::sequential, .placement = placement, .threads = threads});
  EXPECT_EQ(checked_rows(loader.next()).back(), 4);
  EXPECT_EQ(checked_rows(loader.next()).back(), 9);
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT([&] { return loader.next(); }, fails_with<DataError>("row 13"));
    EXPECT_EQ(loader.position(), (Position{0, 10}));
  }
  loader.seek({0, 15});
  EXPECT_EQ(epoch_rows(loader), (Rows{15, 16, 17}));
}

TEST(Errors, ComeInPlaceOfTheBatchThatHoldsTheRow) {
  for (const int threads : {0, 1, 4}) {
    expect_error_in_its_place(numbered_source(18, spoil_row_13), Placement::streamed, threads);
    expect_error_in_its_place(numbered_source(18, spoil_row_13), Placement::resident, threads);
    expect_error_in_its_place(numbered_stream(18, spoil_row_13), Placement::streamed, threads);
  }
}

TEST(Errors, OfAnyTypeReachTheCaller) {
  const OnRead fail = [](std::int64_t /*row*/) { throw OwnError(); };
  for (const Dataset& data : {numbered_source(5000, fail), numbered_stream(5000, fail)}) {
    EXPECT_THROW(values_of(data), OwnError);
  }
  EXPECT_THROW(
      Loader(numbered_source(5000, fail), {.batch_size = 1, .placement = Placement::resident}),
      OwnError);
}

TEST(Errors, ThatHavePassedAreNotRepeated) {
  std::atomic<bool> broken = true;
  const OnRead flaky = [&](std::int64_t /*row*/) {
    if (broken) throw OwnError();
  };
  Loader loader(numbered_source(4, flaky), {.batch_size = 2, .order = Order::sequential});
  EXPECT_THROW(epoch_rows(loader), OwnError);
  broken = false;
  EXPECT_EQ(epoch_rows(loader), rows_below(4));
}

TEST(Errors, NameTheImpossibleOption) {
  const std::vector<std::pair<LoaderOptions, std::string>> cases = {
      {{}, "`batch_size` is 0"},
      {{.batch_size = 11, .last_batch = LastBatch::drop}, "would leave none"},
      {{.batch_size = 1, .transforms = {{}, {}}}, "there are two"},
      {{.batch_size = 1, .memory = {.bytes = 100}}, "the ring needs 3072 bytes"},
      {{.batch_size = 1, .memory = {.fraction = 1.5}}, "`memory.fraction`"},
      {{.batch_size = 1, .memory = {1, 0.5}}, "Set one"},
      {{.batch_size = 1, .depth = 0}, "`depth`"},
      {{.batch_size = 1, .threads = -1}, "`threads`"},
      {{.batch_size = 1, .shard = {2, 2}}, "`shard.rank`"},
      {{.batch_size = 1, .block_size = 0}, "`block_size`"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { return Loader(numbered(10), entry.first); },
                fails_with<OptionError>(entry.second));
  }
  EXPECT_THAT([] { return Loader(numbered_stream(10), {.batch_size = 1}); },
              fails_with<OptionError>("`shuffle_window`"));
}

TEST(Errors, AnEmptySourceIsNotAnEndlessWait) {
  for (const Dataset& data : {numbered_source(0), numbered_stream(0)}) {
    EXPECT_THAT([&] { return Loader(data, {.batch_size = 1, .order = Order::sequential}).next(); },
                fails_with<DataError>("no samples"));
  }
}

TEST(Errors, AFieldCannotBeReadAsAnotherType) {
  const Batch batch = Loader(numbered(3), {.batch_size = 1}).next();
  EXPECT_THAT([&] { return batch["label"].data<int>(); }, fails_with<OptionError>("i64", "i32"));
  EXPECT_THAT([&] { return batch["labels"].dtype(); }, fails_with<OptionError>("label: i64"));
}

TEST(Errors, AnAbsentGpuIsExplained) {
  EXPECT_THAT([] { return Device::cuda(1000); }, fails_with<DeviceError>("no GPU"));
}

TEST(Errors, LetEachLanguageSpellTheirOptions) {
  const OptionSpelling keyword = [](std::string_view option) { return std::string(option) + "="; };
  try {
    const Loader loader(numbered(1), {});
    FAIL();
  } catch (const OptionError& error) {
    EXPECT_THAT(error.what(), testing::StartsWith("Loader: `batch_size` is 0."));
    EXPECT_THAT(error.what_with(keyword), testing::StartsWith("Loader: batch_size= is 0."));
  }
  for (const char* own : {"the column `price`", "the bytes \x02raw\x03"}) {
    EXPECT_EQ(DataError(own).what_with(keyword), own);
  }
}

}  // namespace
}  // namespace stoker::test
