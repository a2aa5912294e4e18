#include <numeric>
#include <random>

#include "dataset/best_fit.hpp"
#include "dataset/internals.hpp"
#include "support/sequences.hpp"

namespace stoker::test {
namespace {

using testing::ElementsAre;

Array token_array(int first, int count) {
  std::vector<std::uint16_t> tokens(count);
  std::iota(tokens.begin(), tokens.end(), static_cast<std::uint16_t>(first));
  return Array::own("data", tokens);
}

Dataset tokens_from(int first, int count) { return from_arrays({token_array(first, count)}); }

TEST(Windows, OfTokensHaveTheNextAsLabels) {
  const Dataset data = tokens_from(0, 9).windows({.length = 3, .shift = 1});
  EXPECT_EQ(data.schema(), (Schema{{"data", DType::u16, {3}}, {"label", DType::u16, {3}}}));
  EXPECT_THAT(values_of(data), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(values_of(data, "label"), ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Windows, OfATimeSeriesHaveALaterLabel) {
  const Dataset data = numbered(6).windows({.length = 2, .stride = 1, .shift = 3});
  EXPECT_EQ(data.schema(), (Schema{{"data", DType::f32, {2, 3}}, {"label", DType::i64, {}}}));
  EXPECT_THAT(values_of(data), ElementsAre(0, 1, 2, 10, 11, 12, 10, 11, 12, 20, 21, 22));
  EXPECT_THAT(values_of(data, "label"), ElementsAre(4, 5));
}

TEST(Windows, AreTheSameInPlaceAndCopied) {
  const Dataset flat = tokens_from(0, 2000);
  const Dataset shards = concat({tokens_from(0, 700), tokens_from(700, 1), tokens_from(701, 1299)});
  const Dataset sequences =
      from_ragged(token_array(0, 2000), Array::own("at", Rows{0, 1, 1, 900, 2000}));
  for (const Windows windows : {Windows{300, 0, 1}, Windows{300, 7, 400}, Windows{1, 500, 0}}) {
    const LoaderOptions options{.batch_size = 4};
    const std::string expected = delivered_bytes(flat.windows(windows), options);
    for (const Dataset& data : {shards, flat.subset(rows_below(2000)), sequences, sequences.cache(),
                                concat({sequences.slice(0, 3), sequences.slice(3, 4)}),
                                sequences.cast(DType::i32).cast(DType::u16)}) {
      EXPECT_TRUE(delivered_bytes(data.windows(windows), options) == expected) << data.describe();
    }
  }
}

TEST(Windows, OfFilesAndArraysNeedNoCopy) {
  const Folder folder;
  const Dataset megatron = open_tokens(write_megatron(folder, "a", counting({5, 6}), 8));
  for (const Dataset& data : {tokens_from(0, 9).slice(1, 9), numbered(9).select({"data"}), megatron,
                              ragged(counting({5, 6}))}) {
    EXPECT_TRUE(source_of(data.windows({.length = 4, .shift = 1}))->storage().cheap);
  }
}

TEST(Windows, OfSlicedJoinedAndCastSequencesReadNoLengths) {
  const Folder folder;
  const Dataset megatron = open_tokens(write_megatron(folder, "a", counting({2, 3, 1, 2}), 8));
  const Dataset data =
      concat({megatron.slice(1, 4).cast(DType::i32), ragged<std::int32_t>({{7}, {8}, {9}})})
          .slice(1, 5);
  std::int64_t measured = 0;
  const Progress count = [&](std::int64_t done, std::int64_t /*total*/) { measured = done; };
  EXPECT_THAT(values_of(data.windows({1}, count)), ElementsAre(201, 301, 302, 7, 8));
  EXPECT_EQ(measured, 0);
  EXPECT_THAT(values_of(data.cache().windows({1}, count)), ElementsAre(201, 301, 302, 7, 8));
  EXPECT_EQ(measured, 4);
}

TEST(Windows, HaveOneStateHoweverTheSequencesAreStored) {
  const Dataset all = ragged(counting({4, 4, 4}));
  const auto state_of = [](const Dataset& data) {
    return Loader(data.windows({2}), {.batch_size = 1}).save_state();
  };
  EXPECT_EQ(state_of(all), state_of(all.cache()));
  EXPECT_EQ(state_of(all.slice(1, 3)), state_of(all.subset({1, 2})));
  EXPECT_NE(state_of(all.slice(1, 3)), state_of(all.slice(0, 2)));
}

TEST(Windows, NeverCloseUpTheGapOfABadRow) {
  const Folder folder;
  const Dataset series = open_csv(folder.write("a.csv", "x,y\n0,0\n1,1\n,2\n3,3\n4,4\n"));
  EXPECT_THAT([&] { return series.without_bad_rows().windows({2}); },
              fails_with<OptionError>("after windows"));
  EXPECT_THAT(values_of(series.windows({2, 1}).without_bad_rows()), ElementsAre(0, 1, 3, 4));
}

TEST(Windows, RefuseWhatTheyCannotCut) {
  const auto cutting = [](const Dataset& data, Windows windows) {
    return [=] { return data.windows(windows); };
  };
  EXPECT_THAT(cutting(numbered(4), {}), fails_with<OptionError>("length", "is 0"));
  EXPECT_THAT(cutting(numbered(4), {1, 1, -1}), fails_with<OptionError>("shift"));
  EXPECT_THAT(cutting(numbered(4), {4, 0, 1}), fails_with<DataError>("has 4 rows", "takes 5"));
  EXPECT_THAT(cutting(numbered_stream(4), {2}), fails_with<OptionError>("forwards only"));
  EXPECT_THAT(cutting(mix({numbered(4)}, {1}), {2}), fails_with<OptionError>("to the parts"));
  EXPECT_THAT(cutting(zip(ragged(counting({3})), numbered(1).select({"label"})), {2}),
              fails_with<OptionError>("select"));
  EXPECT_THAT(cutting(ragged(counting({3})).rename("data", "ids"), {2}),
              fails_with<OptionError>("Rename"));
}

TEST(Pack, PutsEachSequenceWhereItFitsBest) {
  const Dataset data = ragged(counting({1, 3, 0, 4, 2})).pack({.length = 5, .padding = 9});
  EXPECT_THAT(values_of(data), ElementsAre(301, 302, 303, 304, 1, 101, 102, 103, 401, 402));
  EXPECT_THAT(values_of(data, "positions"), ElementsAre(0, 1, 2, 3, 0, 0, 1, 2, 0, 1));
  EXPECT_THAT(values_of(data, "segments"), ElementsAre(1, 1, 1, 1, 2, 1, 1, 1, 2, 2));
}

TEST(Pack, SplitsALongSequenceOrCallsItBad) {
  const Dataset data = ragged(counting({5, 1}));
  const Dataset split = data.pack({.length = 4, .padding = 9, .split = true});
  EXPECT_THAT(values_of(split), ElementsAre(1, 2, 3, 4, 5, 101, 9, 9));
  EXPECT_THAT(values_of(split, "segments"), ElementsAre(1, 1, 1, 1, 1, 2, 0, 0));
  const Dataset whole = data.pack({.length = 4});
  EXPECT_THAT([&] { return whole.read(0); }, fails_with<RowError>("sample 0", "is 5", "split"));
  EXPECT_THAT(values_of(whole.without_bad_rows()), ElementsAre(101, 0, 0, 0));
}

TEST(Pack, TakesAlongSequencesOfTheSameLengths) {
  const Dataset both = zip(ragged(counting({1, 2, 3})), ragged<float>({{7}, {8, 9}, {1}}));
  const Dataset data = both.pack({.length = 3});
  EXPECT_THAT([&] { return data.read(0); }, fails_with<RowError>("\"label\" has the length 1"));
  EXPECT_THAT(values_of(data.slice(1, 2), "label"), ElementsAre(8, 9, 7));
  const Dataset padded = both.slice(0, 1).pack({.length = 2, .padding = 5, .label_padding = -100});
  EXPECT_THAT(values_of(padded), ElementsAre(1, 5));
  EXPECT_THAT(values_of(padded, "label"), ElementsAre(7, -100));
  const Dataset ids = both.slice(0, 2).rename("data", "input_ids").pack({.length = 3});
  EXPECT_THAT(values_of(ids, "input_ids"), ElementsAre(101, 102, 1));
}

TEST(Pack, HoldsMoreSequencesInARowThanOneReadTakes) {
  const Dataset data = ragged(counting(Rows(600, 1))).pack({.length = 600});
  const Values segments = values_of(data, "segments");
  EXPECT_EQ(segments.back(), 600);
  EXPECT_EQ(values_of(data).back(), 59901);
}

TEST(Pack, RefusesWhatItCannotHold) {
  const Dataset data = ragged(counting({2}));
  EXPECT_THAT([&] { return data.pack({}); }, fails_with<OptionError>("length"));
  EXPECT_THAT([&] { return data.pack({4, -100}); }, fails_with<OptionError>("-100", "u16"));
  EXPECT_THAT([&] { return numbered(2).pack({4}); },
              fails_with<OptionError>("no sequence", "windows"));
  EXPECT_THAT([&] { return ragged(counting({0})).pack({4}); }, fails_with<DataError>("no items"));
}

TEST(Pack, WastesLittleOfAMillionAndCutsNone) {
  for (const std::int32_t capacity : {2048, 70'000}) {
    std::mt19937 engine(capacity);
    std::vector<std::int32_t> lengths(1'000'000);
    for (std::int32_t& length : lengths) {
      length = static_cast<std::int32_t>(1 + engine() % capacity);
    }
    const Bins bins = fit_best(lengths, capacity, false);
    const std::int64_t rows = std::ssize(bins.starts) - 1;
    const auto items = std::reduce(lengths.begin(), lengths.end(), 0.0);
    EXPECT_GT(items / static_cast<double>(rows * capacity), 0.99);
    std::int64_t fullest = 0;
    for (std::int64_t bin = 0; bin < rows; ++bin) {
      std::int64_t used = 0;
      for (const PackedPiece& piece : bins[bin]) {
        used += piece.length;
        lengths[piece.row] -= piece.length;
      }
      fullest = std::max(fullest, used);
    }
    EXPECT_EQ(fullest, capacity);
    EXPECT_EQ(bins.pieces.size(), lengths.size());
    EXPECT_EQ(std::ranges::count(lengths, 0), std::ssize(lengths));
  }
}

}  // namespace
}  // namespace stoker::test
