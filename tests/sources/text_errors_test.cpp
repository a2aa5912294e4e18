#include <unistd.h>

#include <array>

#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

class TextErrors : public testing::Test {
 protected:
  template <class Thrown, class... Parts>
  void expect(const std::string& text, const CsvOptions& options, const Parts&... parts) const {
    SCOPED_TRACE(text.substr(0, 80));
    const std::filesystem::path path = folder_.write("t.csv", text);
    for (const auto opener : {open_csv, stream_csv}) {
      EXPECT_THAT([&] { values_of(opener(path, options)); }, fails_with<Thrown>("t.csv", parts...));
    }
  }

  static std::string repeated(const std::string& text, std::size_t times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
  }

  Folder folder_;
};

TEST_F(TextErrors, NameLineColumnTextAndOption) {
  const std::string start = "a,b,y\n1,2,0\n# note\n3,4,1\n";
  for (const std::string cell : {"", "?", "NA"}) {
    expect<DataError>((start + "5,").append(cell).append(",0\n"), {}, "line 5, column 1 (\"b\")",
                      '"' + cell + '"', "`missing`");
  }
  expect<DataError>(start + "5,red,0\n", {}, "line 5, column 1", "\"red\"", "`skip`");
  expect<DataError>(start + "5,1e39,0\n", {}, "line 5", "does not fit f32");
  expect<DataError>(start + "5,256,0\n", {.dtype = DType::u8}, "line 5", "does not fit u8");
  expect<DataError>(start + "5,1.5,0\n", {.dtype = DType::i32}, "line 5", "does not fit i32");
  expect<DataError>(start + "5,6\n", {}, "line 5", "expected 3 columns but found 2");
  expect<DataError>(start + "5,6,7,8\n", {}, "line 5", "expected 3 columns but found 4");
  expect<DataError>(start + "5,\"6,0\n", {}, "line 5", "never closed");
  expect<DataError>(start + "5,\"6\"7,0\n", {}, "line 5", "closing quote");
  expect<DataError>(start + "#N/A,6,0\n", {}, "line 5", "missing");
  expect<DataError>("1,a\n2,c\n", {.classes = {"a", "b"}}, "line 2", "\"c\"", "`classes`");
}

TEST_F(TextErrors, ADoubtNamesEveryColumnOfDataThatHoldsText) {
  const std::string header = "town,area,deck,id,y\n";
  const std::string rows = repeated("Ulm,1,,7,0\nUlm,2,C,A/5,1\n", 3);
  const std::filesystem::path path = folder_.write("t.csv", header + "-,m2,-,-,0\n" + rows);
  for (const auto opener : {open_csv, stream_csv}) {
    EXPECT_THAT(opener(path, {}).doubts(),
                testing::ElementsAre(testing::EndsWith(
                    R"(: column 0 ("town"), column 2 ("deck"), column 3 ("id") hold text, such as )"
                    R"("Ulm". List them in `categorical`, leave them out with `skip`, or make one )"
                    "the `label`.")));
  }
  EXPECT_THAT(open_csv(folder_.write("wide.csv", repeated(repeated("a,", 11) + "1\n", 3))).doubts(),
              testing::ElementsAre(testing::HasSubstr("column 7 and 3 more hold text")));

  // Rows that can be read, and rows with a better remedy, are left to their own errors.
  expect<RowError>(header + rows, {.skip = {"deck", "id"}}, "line 2, column 0", "`categorical`");
  expect<RowError>(repeated("1,5;2,5;0\n", 3), {.delimiter = ';', .decimal = '.'}, "`decimal`");
  const std::string late = header + repeated(rows, 5000) + "1,2,3,4,0\n";
  EXPECT_EQ(values_of(open_csv(folder_.write("late.csv", late)).slice(30'000, 30'001)),
            (Values{1, 2, 3, 4}));
}

TEST_F(TextErrors, ARaggedRowChangesNoOtherLabel) {
  const auto ending_in = [&](const std::string& rows) {
    return open_csv(folder_.write("t.csv", "x,y\n" + rows), {.label = "y"});
  };
  const Dataset named = ending_in(repeated("1,no\n2,yes\n", 3) + "5,no,extra\n");
  EXPECT_THAT(named.class_names(), testing::ElementsAre("no", "yes"));
  EXPECT_EQ(values_of(named.slice(0, 2), "label"), (Values{0, 1}));
  EXPECT_EQ(ending_in(repeated("1,0\n2,1\n", 3) + "5,1,0.5\n").schema()[1].dtype, DType::i64);
  expect<RowError>("1,no\n2,\n3,yes\n", {.classes = {"no", "yes"}, .missing = NAN}, "line 2",
                   "a missing label");
}

TEST_F(TextErrors, CountLinesThroughQuotesAndFarIntoAFile) {
  expect<DataError>("n,x,y\r\n" + repeated("\"a\r\nb\",1,0\r\n\r\n", 1000) + "c,x,1\r\n",
                    {.label = "y", .skip = {"n"}}, "line 3002,");
}

TEST_F(TextErrors, ABadFirstRowIsNotTakenForATitleOrAHeader) {
  const std::string rest = "1,2,3,0\n4,5,6,1\n7,8,9,0\n";
  expect<DataError>("1,x,3,0\n" + rest, {}, "line 1", "\"x\"");
  expect<DataError>("1,2,0\n" + rest, {}, "line 1", "found 3");
  expect<DataError>("-,-,-,0\n" + rest, {}, "line 1", "\"-\"");
}

TEST_F(TextErrors, AGuessedLabelThatNeverChangesIsLabelFirstMnist) {
  const std::string text = repeated("7,0,255,0\n1,9,9,0\n", 5);
  expect<DataError>(text, {}, "\"0\" in all 10 rows", "`label`");
  expect<DataError>(repeated(text, 2000), {}, "in all 20000 rows");
  EXPECT_EQ(open_csv(folder_.write("told", text), {.label = -1}).size(), 10);
}

TEST_F(TextErrors, WhatCouldMeanTwoThingsIsAQuestion) {
  expect<DataError>("1,234\t0\n12\t1\n", {}, "decimals or thousands", "`decimal`");
  expect<DataError>("a,b,\"\"\n5,0,1\n7,1,2\n", {}, "row index", "`label`");
  expect<DataError>("0,1,2,3\n5,9,2,0\n8,3,3,1\n", {}, "pandas", "`header`");
  for (const char* names : {"400,410,420,0\n", "2019,2020,2021,2022\n"}) {
    expect<DataError>(names + repeated("0.5,0.25,0.7,1\n0.1,0.3,0.2,0\n", 4), {}, "line 1",
                      "`header`");
  }
  expect<DataError>("a,b,y\n2,3.5,30,0\n0,1.5,10,1\n", {}, "line 1", "row index", "`header`");
  expect<DataError>("Title\n1,2,3\n4,5,6\n", {.header = true}, "line 1", "`skip_lines`");
  expect<DataError>("# in nm\n400 500\n4.5 0\n", {.header = true}, "line 2", "comment above");
  expect<DataError>("x\n1,5\n2,25\n", {}, "two columns or one number");
  expect<DataError>("id,x,y\n#1,5,0\na,6,1\n", {.skip = {"id"}}, "line 2", "`comments`");
  expect<DataError>("id,x,y\n" + repeated("a,6,1\nb,7,0\n", 9000) + "#1,5,0\n", {.skip = {"id"}},
                    "line 18002", "`comments`");
}

TEST_F(TextErrors, AListInACellIsNotReadAsColumnsWithDecimalCommas) {
  expect<DataError>("emotion,pixels\n0,70 80 82\n2,151 150 147\n", {}, "line 2", "\"70 80 82\"");
}

TEST_F(TextErrors, OptionsThatDoNotSuitTheFileSaySo) {
  const std::string text = "a,b,c\n1,2,3\n";
  expect<OptionError>(text, {.label = 3}, "3 columns");
  expect<OptionError>(text, {.label = "z"}, "\"a\", \"b\", \"c\"");
  expect<OptionError>(text, {.shape = {3}}, "2 values");
  expect<OptionError>(text, {.label = 0, .skip = {0}}, "twice");
  expect<DataError>("a,b,c\n", {}, "only a header");
  expect<DataError>(",a,b\n", {}, "only a header");
  expect<DataError>("\n\n# nothing\n", {}, "no rows");
}

TEST_F(TextErrors, TextFromTheFileIsEscapedAndCutShort) {
  expect<DataError>("1,2,0\n3,4,1\n5,\x1b[2J\xff" + std::string(5000, 'x') + ",0\n", {},
                    "\"\\x1b[2J\\xffxxx", "xxx...\"");
}

TEST_F(TextErrors, AStreamNeedsItsClassesAndAPipeHasOnePass) {
  EXPECT_THAT([&] { return stream_csv(folder_.write("t", "1,cat\n2,dog\n")); },
              fails_with<OptionError>("`classes`", "\"cat\", \"dog\""));

  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  ASSERT_EQ(write(ends[1], "1,0\n2,1\n", 8), 8);
  close(ends[1]);
  Loader loader(stream_csv("/dev/fd/" + std::to_string(ends[0])),
                {.batch_size = 5, .order = Order::sequential});
  close(ends[0]);
  EXPECT_EQ(loader.next().size(), 2);
  EXPECT_THAT([&] { return loader.next(); }, fails_with<DataError>("second time"));
}

TEST(StreamedText, GivesTheSameRowsAndErrorsOnAnyNumberOfThreads) {
  std::string text;
  for (int row = 0; row < 50'000; ++row) {
    text +=
        (row % 9973 == 9000 ? "x" : std::to_string(row)) + ",0.5," + std::to_string(row % 7) + '\n';
  }
  const Folder folder;
  const Dataset data = stream_csv(folder.write("csv", text + "1,\"2,3\n4,5,6\n"));
  for (const int threads : {0, 1, 2, 5}) {
    Loader loader(data, {.batch_size = 500, .order = Order::sequential, .threads = threads});
    EXPECT_EQ(loader.plan().threads, threads);
    for (std::int64_t first = 0; first < 50'000; first += 500) {
      if (const std::int64_t bad = first / 9973 * 9973 + 9000; bad >= first && bad < first + 500) {
        EXPECT_THAT([&] { return loader.next(); },
                    fails_with<DataError>("line " + std::to_string(bad + 1) + ","));
        loader.seek({0, first + 500});
        continue;
      }
      const Batch batch = loader.next();
      const std::vector values = elements<float>(batch["data"]);
      for (std::int64_t i = 0; i < 500; ++i) ASSERT_EQ(values[2 * i], first + i);
    }
    EXPECT_THAT([&] { return loader.next(); }, fails_with<DataError>("line 50001", "never closed"));
  }
}

}  // namespace
}  // namespace stoker::test
