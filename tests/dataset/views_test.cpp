#include "support/samples.hpp"

namespace stoker::test {
namespace {

template <class Range>
concept Borrowable = requires(Range&& range) {
  Array::borrow("data", std::forward<Range>(range));
};
static_assert(Borrowable<std::vector<float>&> && !Borrowable<std::vector<float>>);

template <class T>
Dataset lone(std::vector<T> values, Shape shape = {}) {
  return from_arrays({Array::own("data", std::move(values), std::move(shape))});
}

TEST(Arrays, KeepAnyNumberOfFieldsTogether) {
  const std::vector<std::int16_t> pairs = {1, 2, 3, 4};
  const Dataset data =
      from_arrays({Array::borrow("a", pairs, {2}), Array::own("b", std::vector<double>{0.5, 1.5}),
                   Array::own("c", std::vector<std::uint8_t>{7, 8})});
  EXPECT_EQ(data.size(), 2);
  EXPECT_EQ(data.schema()[0], (Field{"a", DType::i16, {2}}));
  EXPECT_EQ(values_of(data, "a"), (Values{1, 2, 3, 4}));
  EXPECT_EQ(values_of(data, "b"), (Values{0.5, 1.5}));
  EXPECT_EQ(values_of(data, "c"), (Values{7, 8}));
}

TEST(Arrays, ThatDoNotFitAreRefused) {
  const std::vector<float> six(6);
  const auto make = [&](const char* name, const Shape& shape) {
    return [&six, name, shape] {
      return from_arrays({Array::borrow("x", six), Array::borrow(name, six, shape)});
    };
  };
  EXPECT_THAT(make("y", {2}), fails_with<DataError>("\"y\" has 3 samples", "\"x\" has 6"));
  EXPECT_THAT(make("y", {4}), fails_with<DataError>("6 elements", "shape 4"));
  EXPECT_THAT(make("y", {0}), fails_with<OptionError>("at least 1"));
  EXPECT_THAT(make("x", {}), fails_with<OptionError>("two fields"));
  EXPECT_THAT([] { return lone<float>({}); }, fails_with<DataError>("empty"));
  EXPECT_THAT([] { return from_arrays({}); }, fails_with<OptionError>("fields"));
}

TEST(Views, SliceSubsetAndConcatCompose) {
  const Dataset data =
      concat({numbered(10).slice(7, 10), numbered_source(5).subset({4, 4, 0}), numbered(2)});
  EXPECT_EQ(values_of(data, "label"), (Values{7, 8, 9, 4, 4, 0, 0, 1}));
  EXPECT_EQ(values_of(data.subset({7, 0, 3})), (Values{10, 11, 12, 70, 71, 72, 40, 41, 42}));
  EXPECT_EQ(values_of(concat({numbered_stream(2), numbered(1)}), "label"), (Values{0, 1, 0}));
}

TEST(Views, BuiltOneStepAtATimeDoNotOverflowTheStack) {
  constexpr std::int64_t kRounds = 5000;
  const Dataset all = numbered(kRounds + 2);
  Dataset joined = all.slice(0, 1);
  Dataset sliced = all;
  Dataset chosen = all;
  for (std::int64_t round = 1; round <= kRounds; ++round) {
    joined = concat({joined, all.slice(round, round + 1)});
    sliced = sliced.slice(1, sliced.size());
    chosen = chosen.subset({1, 0, 2}).slice(0, 3);
  }
  EXPECT_EQ(values_of(joined.slice(kRounds, kRounds + 1), "label"), Values{kRounds});
  EXPECT_EQ(values_of(sliced, "label"), (Values{kRounds, kRounds + 1}));
  EXPECT_EQ(values_of(chosen, "label"), (Values{0, 1, 2}));
  EXPECT_EQ(values_of(sliced.subset({1}), "label"), Values{kRounds + 1});
}

TEST(Views, ZipMakesALoneFieldTheLabel) {
  const Dataset data = zip(lone<float>({1, 2, 3, 4}, {2}), lone<std::uint8_t>({5, 6}, {1}));
  EXPECT_EQ(data.schema()[1], (Field{"label", DType::i64, {}}));
  EXPECT_EQ(values_of(data, "label"), (Values{5, 6}));
  EXPECT_EQ(values_of(zip(numbered_stream(2).select({"data"}), lone<float>({0.5, 2})), "label"),
            (Values{0.5, 2}));
}

TEST(Views, ReshapeAndCastKeepValues) {
  const Dataset data = numbered(2).reshape({1, 3}).cast(DType::u8);
  EXPECT_EQ(data.schema()[0], (Field{"data", DType::u8, {1, 3}}));
  EXPECT_EQ(values_of(data), (Values{0, 1, 2, 10, 11, 12}));
  EXPECT_THAT([] { values_of(numbered(30).cast(DType::u8)); },
              fails_with<DataError>("sample 26", "260", "u8"));
}

TEST(Views, RefuseWhatDoesNotExistOrMatch) {
  const Dataset data = numbered(4);
  EXPECT_THAT([&] { return data.slice(2, 5); }, fails_with<OptionError>("[2, 5)", "4 rows"));
  EXPECT_THAT([&] { return data.subset({0, 4}); }, fails_with<OptionError>("entry 1"));
  EXPECT_THAT([&] { return data.split(0.01); }, fails_with<OptionError>("empty"));
  EXPECT_THAT([&] { return data.select({"x"}); }, fails_with<OptionError>("no field \"x\""));
  EXPECT_THAT([&] { return data.reshape({2}); }, fails_with<OptionError>("3 values"));
  EXPECT_THAT([&] { return zip(data, data); }, fails_with<OptionError>("both"));
  EXPECT_THAT([&] { return concat({data, lone<float>({1})}); }, fails_with<DataError>("fields"));
  EXPECT_THAT([&] { return zip(data.select({"data"}), lone<float>({1})); },
              fails_with<DataError>("4 samples", "has 1"));
  EXPECT_THAT([] { values_of(zip(numbered_stream(4).select({"data"}), lone<float>({1}))); },
              fails_with<DataError>("ends after 1 rows"));
  EXPECT_THAT([] { return numbered_stream(4).size(); }, fails_with<OptionError>("unknown"));
}

TEST(Views, NestUpToAStatedLimit) {
  Dataset all = numbered(3);
  const auto add = [&] { all = concat({all, numbered(1)}).slice(0, 3); };
  for (int i = 0; i < 1023; ++i) add();
  EXPECT_EQ(values_of(all, "label"), (Values{0, 1, 2}));
  EXPECT_THAT(add, fails_with<OptionError>("limit of 2048"));
}

TEST(Views, OfMoreRowsThanCanBeCountedAreRefused) {
  EXPECT_THAT([] { return concat(std::vector(17, numbered_source(1LL << 60))); },
              fails_with<OptionError>("2^63 rows"));
}

TEST(Views, JoinAThirdFieldOnceItIsRenamed) {
  const Dataset one = numbered(2).select({"data"});
  EXPECT_THAT([&] { return zip(zip(one, one), one); },
              fails_with<OptionError>("field \"data\"", "rename"));
  const Dataset three = zip(zip(one, one), one.rename("data", "mask"));
  EXPECT_EQ(values_of(three, "mask"), values_of(one));
  EXPECT_THAT([&] { return three.rename("mask", "data"); }, fails_with<OptionError>("two fields"));
  EXPECT_THAT([&] { return three.rename("other", "x"); }, fails_with<OptionError>("no field"));
}

}  // namespace
}  // namespace stoker::test
