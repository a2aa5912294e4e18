#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

class TextCategories : public testing::Test {
 protected:
  using Lists = std::vector<std::vector<std::string>>;

  static Dataset table(const std::string& text, const CsvOptions& options) {
    const Folder own;
    return open_csv(own.write("t.csv", text), options);
  }

  const std::string houses_ =
      "town,area,floor,price\nUlm,1.5,10,7\nBonn,2.5,2,8\n,3.5,NA,9\nUlm,4.5,-1,6\n";
  Folder folder_;
};

TEST_F(TextCategories, LieBetweenTheDataAndTheLabel) {
  const Dataset data = table(houses_, {.categorical = {"town", "floor"}});
  EXPECT_EQ(data.schema(), (Schema{{"data", DType::f32, {1}},
                                   {"categories", DType::i32, {2}},
                                   {"label", DType::i64, {}}}));
  EXPECT_EQ(data.vocabularies(), (Lists{{"Bonn", "Ulm"}, {"-1", "2", "10"}}));
  EXPECT_EQ(values_of(data), (Values{1.5, 2.5, 3.5, 4.5}));
  EXPECT_EQ(values_of(data, "categories"), (Values{2, 3, 1, 2, 0, 0, 2, 1}));
  EXPECT_EQ(values_of(data, "label"), (Values{7, 8, 9, 6}));
  EXPECT_THAT(data.doubts(), testing::IsEmpty());
}

TEST_F(TextCategories, AndDataComeInTheOrderGiven) {
  const Dataset data =
      table(houses_, {.label = LabelColumn::none(), .data = {"price", 1}, .categorical = {2, 0}});
  EXPECT_EQ(values_of(data), (Values{7, 1.5, 8, 2.5, 9, 3.5, 6, 4.5}));
  EXPECT_EQ(values_of(data, "categories"), (Values{3, 2, 2, 1, 0, 0, 1, 2}));
  EXPECT_EQ(values_of(table(houses_, {.data = {"area"}}), "label"), (Values{7, 8, 9, 6}));
}

TEST_F(TextCategories, AreTheSameHoweverTheyAreQuotedOrEncoded) {
  const Dataset data = table("c;y\n\"a;\"\"b\";1\n K\xf6ln ;2\n\"K\xc3\xb6ln\";3\nnan;4\n?;5\n",
                             {.categorical = {"c"}});
  EXPECT_EQ(data.vocabularies(), (Lists{{"K\xc3\xb6ln", "a;\"b"}}));
  EXPECT_EQ(values_of(data, "categories"), (Values{2, 1, 1, 0, 0}));
}

TEST_F(TextCategories, AreDoubtedIfTwoDifferOnlyInSpelling) {
  const std::string text = "c,y\nflat,1\nFlat.,2\n";
  EXPECT_THAT(
      table(text, {.categorical = {"c"}}).doubts(),
      testing::ElementsAre(testing::HasSubstr("categories \"Flat.\" and \"flat\" differ only")));
  EXPECT_THAT(table(text, {.categorical = {"c"}, .vocabularies = {{"flat", "Flat."}}}).doubts(),
              testing::IsEmpty());
}

TEST_F(TextCategories, AreDoubtedIfNaMayBeACode) {
  const std::string text = "c,y\nEU,1\nNA,2\n";
  EXPECT_THAT(table(text, {.categorical = {"c"}}).doubts(),
              testing::ElementsAre(testing::HasSubstr("\"NA\" was read as missing")));
  EXPECT_THAT(table(text, {.categorical = {"c"}, .vocabularies = {{"EU"}}}).doubts(),
              testing::IsEmpty());
  EXPECT_THAT(table("c,y\nUlm,1\nNA,2\n", {.categorical = {"c"}}).doubts(), testing::IsEmpty());
}

TEST_F(TextCategories, AreInASavedState) {
  const auto loader_with = [&](const std::vector<std::vector<std::string>>& vocabularies) {
    return Loader(
        table("c,y\na,1\nb,2\n", {.categorical = {"c"}, .vocabularies = vocabularies}).cache(),
        {.batch_size = 1});
  };
  const std::string state = loader_with({}).save_state();
  EXPECT_THAT(state, testing::HasSubstr(" vocabularies=c072f8e9fd89c285 "));
  EXPECT_NO_THROW(loader_with({{"a", "b"}}).load_state(state));
  EXPECT_THAT(
      [&] {
        loader_with({{"b", "a"}}).load_state(state);
      },
      fails_with<DataError>("vocabularies", "other numbers"));
}

TEST_F(TextCategories, TellAHeaderFromASampleWhereAllIsText) {
  const std::string rows = "p,x,n\ne,x,y\ne,b,n\np,b,y\n";
  const CsvOptions options{.label = 0, .categorical = {1, 2}};
  EXPECT_EQ(values_of(table(rows, options), "categories"), (Values{2, 1, 2, 2, 1, 1, 1, 2}));
  EXPECT_EQ(table("kind,cap,colour\n" + rows, options).vocabularies(),
            (Lists{{"b", "x"}, {"n", "y"}}));
}

TEST_F(TextCategories, TakeNoNameFromARaggedRow) {
  const Dataset data = table("x,c,y\n1,a,0\n1,5,b,1\n2,c,1\n3,a,1\n", {.categorical = {"c"}});
  EXPECT_EQ(data.vocabularies(), (Lists{{"a", "c"}}));
  EXPECT_THAT([&] { return data.read(1); }, fails_with<RowError>("line 3", "expected 3 columns"));
}

TEST_F(TextCategories, FollowASavedVocabularyInAFileOrAStream) {
  write_vocabularies(table(houses_, {.categorical = {"town", "floor"}}), folder_ / "v.json");
  const CsvOptions options{.categorical = {"town", "floor"},
                           .vocabularies = read_vocabularies(folder_ / "v.json")};
  const auto test = folder_.write("test.csv", "floor,town,area,price\n10,Aue,1,1\n3,Ulm,2,2\n");
  for (const auto opener : {open_csv, stream_csv}) {
    const Dataset data = opener(test, options);
    EXPECT_EQ(values_of(data, "categories"), (Values{0, 3, 2, 0}));
    EXPECT_EQ(data.vocabularies(), options.vocabularies);
    EXPECT_THAT(data.doubts(), testing::IsEmpty());
    EXPECT_THAT(
        opener(test, {.categorical = {"floor", "town"}, .vocabularies = options.vocabularies})
            .doubts(),
        testing::ElementsAre(testing::HasSubstr("(\"floor\") holds \"10\" and no name"),
                             testing::HasSubstr("(\"town\")")));
  }
  EXPECT_THAT([&] { return stream_csv(test, {.categorical = {"town"}}); },
              fails_with<OptionError>("test.csv", "`vocabularies`"));
}

TEST_F(TextCategories, KeepTheOrderOfAGivenVocabularyWhereNaIsAName) {
  const Dataset data =
      table("c,y\nNA,0\nDE,1\n,2\n", {.categorical = {"c"}, .vocabularies = {{"NA", "AT", "DE"}}});
  EXPECT_EQ(values_of(data, "categories"), (Values{1, 3, 0}));
}

TEST_F(TextCategories, AreSuggestedForTextAndRefuseOptionsThatConflict) {
  EXPECT_THAT([&] { return table(houses_, {}).read(0); },
              fails_with<RowError>("\"Ulm\"", "`categorical`"));
  EXPECT_THAT([&] { return table(houses_, {.skip = {0}, .categorical = {"town"}}); },
              fails_with<OptionError>("named twice", "`categorical`", "`skip`"));
  EXPECT_THAT(
      [&] {
        return table(houses_, {.categorical = {0, 2}, .vocabularies = {{"Ulm"}}});
      },
      fails_with<OptionError>("1 lists", "2 columns"));
  EXPECT_THAT(
      [&] {
        return table(houses_, {.categorical = {0}, .vocabularies = {{"a", "b", "a"}}});
      },
      fails_with<OptionError>("\"a\" twice"));
  EXPECT_THAT([&] { write_vocabularies(numbered(1), folder_ / "v.json"); },
              fails_with<OptionError>("`categorical`"));
  EXPECT_EQ(folder_.listing(), "");
}

TEST_F(TextCategories, AreSavedAsTextAndReadAsPeopleWriteThem) {
  const Dataset data = table("c,y\n007,0\n=1+1,1\n\"a\nb\",2\n", {.categorical = {"c"}});
  write_vocabularies(data, folder_ / "v.json");
  EXPECT_EQ(read_vocabularies(folder_ / "v.json"), (Lists{{"007", "=1+1", "a\nb"}}));
  EXPECT_THAT([&] { write_vocabularies(data, folder_ / "v.json"); },
              fails_with<DataError>("`overwrite`"));
  EXPECT_EQ(read_vocabularies(folder_.write("w.json", "\xef\xbb\xbf[[1, \"\\u00f6\"],\r\n[]]\r\n")),
            (Lists{{"1", "\xc3\xb6"}, {}}));
}

TEST_F(TextCategories, RefuseAFileThatHoldsNoVocabularies) {
  const auto expect = [&](const std::string& text, const char* cause) {
    EXPECT_THAT([&] { return read_vocabularies(folder_.write("v.json", text)); },
                fails_with<DataError>("v.json", cause));
  };
  expect("[[\"a\"],\n[\"b\"", "line 2");
  expect("[\"a\"]", "no array of arrays");
  expect("{\"town\": [\"a\"]}", "no array of arrays");
  expect("[[], [\"a\", null]]", "name 1 of list 1");
  expect(std::string(1 << 20, '['), "name 0 of list 0");
  expect("[[1e999]]", "too large");
  std::filesystem::resize_file(folder_ / "v.json", (1 << 30) + 1);
  EXPECT_THAT([&] { return read_vocabularies(folder_ / "v.json"); },
              fails_with<DataError>("limit of 1.0 GiB"));
}

}  // namespace
}  // namespace stoker::test
