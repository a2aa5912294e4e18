// Sample, SampleSource, map and augment.
#include <cstring>
#include <set>

#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

template <class T>
std::vector<T> field_of(const Sample& sample, std::string_view name) {
  return {sample.get<T>(name).begin(), sample.get<T>(name).end()};
}

void add_up(const Sample& in, Sample& out) {
  for (const float value : in.get<float>("data")) out.set<double>("sum")[0] += value;
}

Dataset with_noise(const Dataset& data, const std::string& name = "noise") {
  return data.augment({{name, DType::i64, {}}},
                      [name](const Sample& /*in*/, Sample& out, Random& random) {
                        out.set<std::int64_t>(name)[0] = random.below(1'000'000'000);
                      });
}

auto reading_through(const std::function<void(const Sample&, Sample&)>& function) {
  return [=] { return numbered(5).map({{"sum", DType::f64, {}}}, function).read(2); };
}

TEST(Read, GivesASampleThatOutlivesItsDataAndCopiesDeeply) {
  const Sample sample = numbered(9).slice(4, 9).read(1);
  EXPECT_EQ(field_of<float>(sample, "data"), (std::vector<float>{50, 51, 52}));
  EXPECT_EQ(sample.shape("data"), Shape{3});
  Sample copy = sample;
  copy.set<std::int64_t>("label")[0] += 1;
  EXPECT_EQ(field_of<std::int64_t>(copy, "label"), Rows{6});
  EXPECT_EQ(field_of<std::int64_t>(sample, "label"), Rows{5});
  copy = numbered(3).select({"label"}).read(2);
  EXPECT_EQ(field_of<std::int64_t>(copy, "label"), Rows{2});
  EXPECT_THAT([&] { return copy.shape("data"); }, fails_with<OptionError>("no field \"data\""));
}

TEST(Read, RefusesRowsThatCannotBeReached) {
  for (const std::int64_t row : {-1, 9}) {
    EXPECT_THAT([&] { return numbered(9).read(row); }, fails_with<OptionError>("read", "9"));
    EXPECT_THAT([&] { return numbered(9).origin(row); }, fails_with<OptionError>("origin", "9"));
  }
  EXPECT_THAT([] { return numbered_stream(9).read(0); }, fails_with<OptionError>("forwards only"));
}

TEST(Origin, IsThePlaceInTheFileThroughEveryView) {
  const Folder folder;
  const Dataset text = open_csv(folder.write("a.csv", "x,y,z,label\n1,2,3,0\n\n#\n4,5,6,1\n"));
  write_lmdb(numbered(4), folder / "db");
  const Dataset records = open_lmdb(folder / "db").reshape({3});
  const Dataset all = with_noise(mix({records.slice(2, 4), text.subset({1, 0})}, {1, 1}).cache());
  using testing::HasSubstr;
  EXPECT_THAT(all.origin(1), testing::AllOf(HasSubstr("db"), HasSubstr("00000003")));
  EXPECT_THAT(all.origin(2), testing::AllOf(HasSubstr("a.csv"), HasSubstr("line 5")));
  EXPECT_THAT(all.origin(3), HasSubstr("line 2"));
}

class Letters final : public SampleSource {
 public:
  explicit Letters(std::string text) : text_(std::move(text)) {}
  const Schema& schema() const override { return schema_; }
  std::int64_t size() const override { return std::ssize(text_); }
  std::string origin(std::int64_t row) const override { return "letter " + std::to_string(row); }
  void read(std::int64_t row, Sample& out) const override {
    if (text_[row] == '?') throw DataError("it is no letter.");
    if (text_[row] != ' ') out.set<std::uint8_t>("data", {3})[text_[row] - 'a'] = 1;
  }

 private:
  std::string text_;
  Schema schema_{{"data", DType::u8, {3}}};
};

TEST(SampleSource, StartsEachSampleAsZeros) {
  const Dataset data = std::make_shared<Letters>("abcabcabcba");
  const Values values = values_of(data);
  EXPECT_EQ(Values(values.end() - 9, values.end()), (Values{0, 0, 1, 0, 1, 0, 1, 0, 0}));
}

TEST(SampleSource, HasItsOriginInErrors) {
  const Dataset data = std::make_shared<Letters>("a? ");
  EXPECT_THAT([&] { return data.read(1); }, fails_with<RowError>("letter 1: it is no letter."));
  EXPECT_THAT([&] { return data.read(2); }, fails_with<OptionError>("letter 2", "not been set"));
  EXPECT_THAT([] { return Dataset(std::shared_ptr<Letters>()); }, fails_with<OptionError>("null"));
}

TEST(Map, AddsAndReplacesFieldsAndPassesTheOthersOn) {
  for (const Dataset& base : {numbered(3), numbered_stream(3)}) {
    const Dataset data = base.map(
        {{"sum", DType::f64, {}}, {"data", DType::u8, {2}}}, [](const Sample& in, Sample& out) {
          out.set<std::uint8_t>("data")[1] = 9;  // which `in` must not see
          add_up(in, out);
        });
    EXPECT_EQ(
        data.schema(),
        (Schema{{"data", DType::u8, {2}}, {"label", DType::i64, {}}, {"sum", DType::f64, {}}}));
    EXPECT_EQ(values_of(data, "sum"), (Values{3, 33, 63}));
    EXPECT_EQ(values_of(data, "data"), (Values{0, 9, 0, 9, 0, 9}));
    EXPECT_EQ(values_of(data, "label"), (Values{0, 1, 2}));
  }
}

TEST(Map, MayStartFromACopyOfItsInput) {
  const Dataset data =
      numbered(2).map({{"data", DType::f32, {3}}}, [](const Sample& in, Sample& out) {
        out = in;
        out.set<float>("data")[1] = -1;
      });
  EXPECT_EQ(values_of(data), (Values{0, -1, 2, 10, -1, 12}));
}

TEST(Map, GetsAlignedValuesFromAnyFile) {
  const Folder folder;
  write_lmdb(numbered(20), folder / "db");
  const Dataset data = open_lmdb(folder / "db").map({}, [](const Sample& in, Sample& /*out*/) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(in.get<float>("data").data()) % 4, 0);
  });
  EXPECT_EQ(values_of(data), values_of(numbered(20)));
}

TEST(Map, ForgetsClassNamesOnlyIfItSetsTheLabel) {
  const Folder folder;
  const Dataset named = open_csv(folder.write("a.csv", "x,label\n1,cat\n2,dog\n3,cat\n"));
  EXPECT_THAT(with_noise(named).class_names(), testing::ElementsAre("cat", "dog"));
  EXPECT_THAT(with_noise(named, "label").class_names(), testing::IsEmpty());
}

TEST(Map, SaysHowASampleWasMisused) {
  EXPECT_THAT(reading_through([](const Sample& /*in*/, Sample& /*out*/) {}),
              fails_with<OptionError>("sample 2", "\"sum\" has not been set"));
  EXPECT_THAT(reading_through([](const Sample& /*in*/, Sample& out) { out.set<float>("sum"); }),
              fails_with<OptionError>("is f64", "as f32"));
  EXPECT_THAT(reading_through([](const Sample& /*in*/, Sample& out) { out.set<float>("data"); }),
              fails_with<OptionError>("no field \"data\"", "sum"));
  EXPECT_THAT(
      reading_through([](const Sample& /*in*/, Sample& out) { out.set<double>("sum", {2}); }),
      fails_with<OptionError>("shape"));
  EXPECT_THAT([] { return numbered(1).map({}, {}); }, fails_with<OptionError>("empty"));
  const Field twice{"sum", DType::f64, {}};
  EXPECT_THAT(
      [&] {
        return numbered(1).map({twice, twice}, add_up);
      },
      fails_with<OptionError>("sum"));
}

TEST(Map, ItsExceptionReachesNextWithTheOriginAndIsNeverPassedOver) {
  const Folder folder;
  const auto path = folder.write("a.csv", numbered_csv(9, [](std::int64_t) { return false; }));
  const Dataset data = open_csv(path).map({}, [](const Sample& in, Sample& /*out*/) {
    if (in.get<std::int64_t>("label")[0] == 4) throw std::out_of_range("off the table");
  });
  for (const Placement placement : {Placement::streamed, Placement::resident}) {
    Loader loader(data, {.batch_size = 3,
                         .order = Order::sequential,
                         .placement = placement,
                         .threads = 2,
                         .on_bad_row = OnBadRow::replace});
    EXPECT_EQ(checked_rows(loader.next()), (Rows{0, 1, 2}));
    EXPECT_THAT([&] { return loader.next(); }, fails_with<Error>("a.csv", "line 6", "the table"));
    try {
      static_cast<void>(loader.next());
    } catch (const Error& error) {
      EXPECT_THROW(std::rethrow_if_nested(error), std::out_of_range);
    }
  }
  EXPECT_THAT([&] { return data.without_bad_rows(); }, fails_with<Error>("off the table"));
  EXPECT_THAT([&] { return data.cache(); }, fails_with<Error>("off the table"));
}

TEST(Augment, DiffersBetweenEpochsSeedsPositionsAndFunctions) {
  const Dataset same_row = numbered(1).subset(Rows(50, 0));
  const Dataset data =
      zip(with_noise(with_noise(same_row, "a"), "b"), with_noise(same_row, "c").select({"c"}));
  std::set<std::int64_t> seen;
  for (const std::uint64_t seed : {0, 1}) {
    Loader loader(data, {.batch_size = 50, .order = Order::sequential, .seed = seed});
    for (int epoch = 0; epoch < 3; ++epoch) {
      const Batch batch = loader.next();
      for (const char* name : {"a", "b", "c"}) {
        for (const std::int64_t noise : elements<std::int64_t>(batch[name])) seen.insert(noise);
      }
    }
  }
  EXPECT_EQ(seen.size(), 2 * 3 * 3 * 50);
}

TEST(Augment, IsReadAsInTheFirstEpochOfSeedZero) {
  const Dataset data = with_noise(numbered(9));
  EXPECT_EQ(field_of<std::int64_t>(data.read(8), "noise")[0], values_of(data, "noise")[8]);
}

TEST(Augment, IsNeverFrozen) {
  const Dataset data = with_noise(numbered(9)).slice(0, 5);
  EXPECT_THAT([&] { return data.cache(); }, fails_with<OptionError>("cache before augment"));
  EXPECT_THAT([&] { return Loader(data, {.batch_size = 1, .placement = Placement::resident}); },
              fails_with<OptionError>("augment", "`placement`"));
}

}  // namespace
}  // namespace stoker::test
