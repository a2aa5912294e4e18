#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

TEST(Epochs, AdvanceAndReshuffleByThemselves) {
  Loader loader(numbered(10), {.batch_size = 4});
  const Rows first = epoch_rows(loader);
  EXPECT_EQ(loader.position(), (Position{1, 0}));
  EXPECT_THAT(first, testing::UnorderedElementsAreArray(rows_below(10)));
  EXPECT_NE(epoch_rows(loader), first);

  Rows again;
  for (const Batch& batch : loader.epoch(0)) {
    for (const std::int64_t row : checked_rows(batch)) again.push_back(row);
  }
  EXPECT_EQ(again, first);
}

TEST(Epochs, KeepDropOrPadTheLastBatch) {
  for (const Dataset& data : {numbered(5), numbered_stream(5)}) {
    const auto rows_with = [&](LastBatch last) {
      Loader loader(data, {.batch_size = 3, .order = Order::sequential, .last_batch = last});
      return epoch_rows(loader);
    };
    EXPECT_EQ(rows_with(LastBatch::keep), (Rows{0, 1, 2, 3, 4}));
    EXPECT_EQ(rows_with(LastBatch::drop), (Rows{0, 1, 2}));
    EXPECT_EQ(rows_with(LastBatch::pad), (Rows{0, 1, 2, 3, 4, 0}));

    const Batch padded =
        Loader(data, {.batch_size = 12, .order = Order::sequential, .last_batch = LastBatch::pad})
            .next();
    EXPECT_EQ(checked_rows(padded), (Rows{0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0, 1}));
    EXPECT_EQ(padded.valid(), 5);
  }
}

TEST(Epochs, SeekGoesAnywhere) {
  for (const Dataset& data : {numbered(20), numbered_source(20), numbered_stream(20)}) {
    Loader loader(data, {.batch_size = 3, .shuffle_window = 5});
    loader.seek({4, 0});
    const Rows whole = epoch_rows(loader);
    for (const std::int64_t sample : {7, 19, 1}) {
      loader.seek({4, sample});
      EXPECT_EQ(epoch_rows(loader), Rows(whole.begin() + sample, whole.end()));
    }
    EXPECT_THAT([&] { loader.seek({0, -1}); }, fails_with<OptionError>("no sample -1"));
  }
  Loader loader(numbered(20), {.batch_size = 3});
  loader.seek({2, 20});
  EXPECT_EQ(loader.position(), (Position{3, 0}));
  loader.seek({4, 18 + 3});  // as one would to skip the short last batch
  EXPECT_EQ(loader.position(), (Position{5, 0}));
  EXPECT_THAT([&] { loader.seek({0, 20 + 3}); }, fails_with<OptionError>("an epoch has 20"));
}

// As std::views::take does, this moves past its last batch before it stops.
TEST(Epochs, TakeNoBatchThatIsNotAskedFor) {
  Loader loader(numbered(20), {.batch_size = 3});
  Loader::Epoch epoch = loader.epoch();
  auto batch = epoch.begin();
  for (int step = 0; step < 2; ++step, ++batch) EXPECT_EQ((*batch).size(), 3);
  EXPECT_EQ(loader.position(), (Position{0, 6}));
}

TEST(Epochs, AreTheSameWhateverTheSourceThreadsDepthAndPlacement) {
  const Dataset memory = random_bits({"data", DType::u8, {3, 9, 11}}, 1500);
  const Folder folder;
  write_lmdb(memory, folder / "lmdb");
  write_csv(memory, folder / "a.csv");
  write_npz(memory, folder / "a.npz");
  write_idx(memory, folder / "images", folder / "labels");

  LoaderOptions options{
      .batch_size = 301,
      .seed = 3,
      .transforms = {{.mean = {1, 2, 3}, .crop = {.pad = 2, .random = true}, .flip = true}}};
  const std::string expected = delivered_bytes(memory, options);
  for (const Dataset& data :
       {memory, open_lmdb(folder / "lmdb"), open_npz(folder / "a.npz"),
        open_idx(folder / "images", folder / "labels"),
        open_csv(folder / "a.csv", {.dtype = DType::u8, .shape = {3, 9, 11}})}) {
    for (const int threads : {0, 1, 5}) {
      for (const Placement placement : {Placement::streamed, Placement::resident}) {
        options.threads = threads;
        options.depth = 1 + threads;
        options.placement = placement;
        EXPECT_TRUE(delivered_bytes(data, options) == expected) << data.describe() << threads;
      }
    }
  }
}

TEST(Epochs, ResidentRowsAreReadOnceAndReported) {
  std::atomic<int> reads = 0;
  Rows reports;
  Loader loader(numbered_source(50, [&](std::int64_t /*row*/) { ++reads; }),
                {.batch_size = 8,
                 .placement = Placement::resident,
                 .progress = [&](std::int64_t done, std::int64_t total) {
                   reports = {done, total};
                 }});
  EXPECT_EQ(epoch_rows(loader).size() + epoch_rows(loader).size(), 100);
  EXPECT_EQ(reads, 50);
  EXPECT_EQ(reports, (Rows{50, 50}));
  EXPECT_THAT(testing::PrintToString(loader.plan()),
              testing::StartsWith("cpu, resident (50 rows)"));
}

}  // namespace
}  // namespace stoker::test
