#include <atomic>
#include <fstream>

#include "support/sequences.hpp"

namespace stoker::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::uint16_t> tokens_of(const Dataset& data, std::int64_t row) {
  const Sample sample = data.read(row);
  const std::span values = sample.get<std::uint16_t>("data");
  EXPECT_EQ(sample.shape("data"), Shape{std::ssize(values)});
  return {values.begin(), values.end()};
}

TEST(FromRagged, HasItemsOfAnyShapeAndEmptySequences) {
  const Dataset data = from_ragged(Array::own("frames", std::vector<float>{1, 2, 3, 4, 5, 6}, {2}),
                                   Array::own("at", std::vector<std::uint8_t>{0, 1, 1, 3}));
  EXPECT_EQ(data.schema(), (Schema{{"frames", DType::f32, {kVariable, 2}}}));
  EXPECT_EQ(data.read(1).shape("frames"), (Shape{0, 2}));
  const Sample last = data.read(2);
  EXPECT_THAT(std::vector(last.get<float>("frames").begin(), last.get<float>("frames").end()),
              ElementsAre(3, 4, 5, 6));
}

TEST(FromRagged, RefusesOffsetsThatWouldLoseOrRepeatValues) {
  const auto opening = [](const Rows& offsets) {
    return [=] { return from_ragged(Array::own("data", Rows(6)), Array::own("at", offsets)); };
  };
  EXPECT_THAT(opening({0, 2, 4}), fails_with<DataError>("0, 2, 4", "has 6 items", "total"));
  EXPECT_THAT(opening({2, 6}), fails_with<DataError>("lengths must first be summed"));
  EXPECT_THAT(opening({}), fails_with<DataError>("none"));
  EXPECT_THAT(opening({0, 4, 3, 6}), fails_with<DataError>("offset 2 is 3, after 4"));
  EXPECT_THAT(opening({0, INT64_MIN, 6}), fails_with<DataError>("offset 1"));
  EXPECT_THAT(
      [] {
        return from_ragged(Array::own("data", Rows(6)), Array::own("at", Values{0, 6}));
      },
      fails_with<OptionError>("integers"));
}

class Megatron : public testing::Test {
 protected:
  Folder folder_;
  std::filesystem::path prefix_ = write_megatron(folder_, "web.v1", counting({2, 0, 3}), 8);
  std::string index_ = contents_of(folder_ / "web.v1.idx");

  [[nodiscard]] auto opening() const {
    folder_.write("web.v1.idx", index_);
    return [this] { return open_tokens(prefix_); };
  }
};

TEST_F(Megatron, OpensByAnyOfItsNames) {
  for (const auto& path : {prefix_, folder_ / "web.v1.idx", folder_ / "web.v1.bin"}) {
    for (const Dataset& data : {open_tokens(path), open(path)}) {
      EXPECT_THAT(tokens_of(data, 0), ElementsAre(1, 2));
      EXPECT_THAT(tokens_of(data, 1), IsEmpty());
      EXPECT_THAT(tokens_of(data, 2), ElementsAre(201, 202, 203));
    }
  }
}

TEST_F(Megatron, MayHaveModes) {
  index_ += std::string(3, '\0');
  EXPECT_EQ(opening()().size(), 3);
}

TEST_F(Megatron, RefusesFilesThatDoNotBelongTogether) {
  folder_.write("web.v1.bin", std::string(8, 'x'));
  EXPECT_THAT(opening(), fails_with<DataError>("web.v1.bin", "has 8 bytes", "Copy both"));
  std::filesystem::remove(folder_ / "web.v1.bin");
  EXPECT_THAT(opening(), fails_with<DataError>("not beside it"));
}

TEST_F(Megatron, RefusesADamagedHeaderAtOnce) {
  const std::string whole = index_;
  index_[25] = 0x40;  // 2^62 sequences, whose bytes overflow to what is there
  EXPECT_THAT(opening(), fails_with<DataError>("its header claims"));
  index_ = whole.substr(0, 20);
  EXPECT_THAT(opening(), fails_with<DataError>("within its header"));
  index_ = whole;
  index_[17] = 9;
  EXPECT_THAT(opening(), fails_with<DataError>("type code 9", "open_raw"));
}

TEST_F(Megatron, ADamagedEntryIsABadRow) {
  index_[34] = 3;
  const Dataset data = opening()();
  EXPECT_THAT([&] { return data.read(0); }, fails_with<RowError>("sequence 0", "out of step"));
  EXPECT_THAT(tokens_of(data, 2), ElementsAre(201, 202, 203));
  EXPECT_THAT([&] { return data.windows({.length = 2}); },
              fails_with<RowError>("without_bad_rows"));
}

TEST_F(Megatron, AChangedFileIsNoticed) {
  Loader loader(open_tokens(prefix_), {.batch_size = 1, .threads = 0});
  std::filesystem::resize_file(folder_ / "web.v1.bin", 4);
  EXPECT_THAT([&] { return loader.next(); }, fails_with<DataError>("web.v1.bin"));
}

TEST(OpenRaw, TakesAnOffsetAndAShape) {
  const Folder folder;
  const auto path = folder.write("a", std::string("x\1\0\2\0\3\0\4\0", 9));
  const Dataset data = open_raw(path, {"pair", DType::u16, {2}}, 1);
  EXPECT_EQ(data.size(), 2);
  EXPECT_THAT(values_of(data, "pair"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(
      [&] {
        return open_raw(path, {"data", DType::u16});
      },
      fails_with<DataError>("9 bytes"));
  EXPECT_THAT(
      [&] {
        return open_raw(path, {"data", DType::u8}, 10);
      },
      fails_with<DataError>("0 bytes"));
}

TEST(OpenRaw, TakesValuesThatStartAsGzipDoes) {
  const Folder folder;
  const std::string bytes = "\x1f\x8b\x08\x41\x01\x01";
  EXPECT_THAT(values_of(open_raw(folder.write("a.bin", bytes), {"data", DType::u16})),
              ElementsAre(35615, 16648, 257));
  EXPECT_THROW(static_cast<void>(open_raw(folder.write("a.gz", bytes), {"data", DType::u16})),
               DataError);
}

TEST(OpenRaw, ReachesPastFourBillionTokens) {
  constexpr std::int64_t kTokens = 100'000'000'000;
  const Folder folder;
  const auto path = folder.write("a", "");
  std::filesystem::resize_file(path, 2 * kTokens - 4);
  std::ofstream(path, std::ios::app).write("\7\0\11\0", 4);
  const Dataset data = open_raw(path, {"data", DType::u16}).windows({.length = 3, .shift = 1});
  ASSERT_EQ(data.size(), kTokens / 3);
  EXPECT_THAT(tokens_of(data, data.size() - 1), ElementsAre(0, 0, 7));
  EXPECT_THAT(values_of(data.slice(data.size() - 1, data.size()), "label"), ElementsAre(0, 7, 9));
}

TEST(OwnSequences, NeedTheirShape) {
  const auto reading = [](const Shape& shape) {
    return [=] {
      return samples_by(
                 {{"data", DType::u8, {kVariable, 2}}}, 1,
                 [=](std::int64_t /*row*/, Sample& out) { out.set<std::uint8_t>("data", shape); })
          .read(0);
    };
  };
  EXPECT_EQ(reading({5, 2})().shape("data"), (Shape{5, 2}));
  for (const Shape& wrong : {Shape{}, Shape{5}, Shape{5, 3}, Shape{-1, 2}}) {
    EXPECT_THAT(reading(wrong), fails_with<OptionError>("the length first"));
  }
  EXPECT_THAT(reading({INT64_MAX, 2}), fails_with<RowError>("over the limit"));
  EXPECT_THAT(
      [] {
        return samples_by({{"data", DType::u8, {2, kVariable}}}, 1, {});
      },
      fails_with<OptionError>("but the first"));
}

TEST(OwnSequences, CanBeAssignedAndResized) {
  const Dataset data = ragged(counting({2, 3}));
  const Dataset copied = data.map(data.schema(), [](const Sample& in, Sample& out) {
    out.set<std::uint16_t>("data", {9});
    out = in;
    out.set<std::uint16_t>("data")[0] = 7;
  });
  EXPECT_THAT(tokens_of(copied, 1), ElementsAre(7, 102, 103));
}

TEST(OwnSequences, KeepTheirFirstValuesAtAnotherLength) {
  const Dataset data =
      samples_by({{"data", DType::u16, {kVariable}}}, 2, [](std::int64_t row, Sample& out) {
        std::ranges::fill(out.set<std::uint16_t>("data", {2}), 5);
        out.set<std::uint16_t>("data", {1 + 2 * row});
      });
  EXPECT_THAT(tokens_of(data, 0), ElementsAre(5));
  EXPECT_THAT(tokens_of(data, 1), ElementsAre(5, 5, 0));
  EXPECT_THAT([&] { return data.reshape({2}); }, fails_with<OptionError>("in a map"));
}

TEST(OwnSequences, ThatChangeTheirLengthAreRefused) {
  const auto calls = std::make_shared<std::atomic<std::int64_t>>();
  const Dataset data = samples_by(
      {{"data", DType::u8, {kVariable}}}, 1,
      [=](std::int64_t /*row*/, Sample& out) { out.set<std::uint8_t>("data", {++*calls}); });
  const auto refusal = fails_with<OptionError>("the same each time", "augment");
  EXPECT_THAT([&] { return data.pack({.length = 64}).read(0); }, refusal);
  EXPECT_THAT([&] { return data.windows({.length = 1}).read(0); }, refusal);
  EXPECT_THAT([&] { Loader(data, {.batch_size = 1, .placement = Placement::resident}); }, refusal);
}

TEST(Sequences, AreStandardizedByItem) {
  const Transform transform = standardize(ragged<float>({{1, 10}, {}, {3, 10, 5, 10}}, {2}));
  EXPECT_THAT(transform.mean, ElementsAre(3, 10));
}

TEST(Sequences, AreNotWrittenToFormatsOfOneShape) {
  const Folder folder;
  const Dataset data = ragged(counting({2, 3}));
  const auto refusal = fails_with<OptionError>("differs in length", "windows");
  EXPECT_THAT([&] { write_npz(data, folder / "a"); }, refusal);
  EXPECT_THAT([&] { write_csv(data, folder / "a"); }, refusal);
  EXPECT_THAT([&] { write_lmdb(data, folder / "a"); }, refusal);
  EXPECT_EQ(folder.listing(), "");
}

}  // namespace
}  // namespace stoker::test
