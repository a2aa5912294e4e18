#include <cmath>
#include <random>

#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr int kPastTheStart = 30'000;  // rows, of which a stream examines only some

class TextDoubts : public testing::Test {
 protected:
  [[nodiscard]] Dataset indexed(const std::string& text, const CsvOptions& options = {}) const {
    return open_csv(folder_.write("t.csv", text), options);
  }

  [[nodiscard]] std::vector<Dataset> both(const std::string& text,
                                          const CsvOptions& options = {}) const {
    return {indexed(text, options), stream_csv(folder_ / "t.csv", options)};
  }

  template <class... Parts>
  static void expect_doubt(const Dataset& data, const Parts&... parts) {
    EXPECT_THAT(data.doubts(),
                ElementsAre(testing::AllOf(HasSubstr("t.csv"), HasSubstr(parts)...)));
  }

  void expect_none(const std::string& text, const CsvOptions& options = {}) const {
    EXPECT_THAT(indexed(text, options).doubts(), IsEmpty()) << text.substr(0, 200);
  }

  // With each ? as a digit that changes from line to line.
  static std::string lines(const std::string& pattern, int count) {
    std::string text;
    for (int row = 0; row < count; ++row) {
      for (const char letter : pattern) {
        text += letter == '?' ? static_cast<char>('0' + row % 10) : letter;
      }
    }
    return text;
  }

  Folder folder_;
};

TEST_F(TextDoubts, WholeNumbersThatAreRounded) {
  const std::string text = "n,id,y\n1,16777216,0\n2,-16777217.0,1\n";
  for (const Dataset& data : both(text)) expect_doubt(data, "line 3, column 1", "`dtype`");
  expect_none(text, {.dtype = DType::f64});
  expect_none(text, {.skip = {"id"}});
  expect_none("0.123456789,3.3554433e7,40000000,123456789\n1,123456789.5,3,123456791\n");

  const std::string many = lines("?,?\n", kPastTheStart);
  expect_doubt(indexed(many + "33554433,1\n" + many), "line 30001");
  const std::string wide = lines("1000000?,?\n", kPastTheStart);
  expect_doubt(indexed(wide + lines("33554433,?\n", 1024) + wide), "33554433");
  expect_doubt(indexed(wide + "33554433,1\n"), "line 30001");
}

TEST_F(TextDoubts, AFirstRowThatIsAScale) {
  const std::string rows = lines("2?,?,4?,?\n", 9);
  for (const char* top : {"700,720,740,760\n", "950.5,900.5,850.5,0\n", "701,733,790,801\n"}) {
    for (const Dataset& data : both(top + rows)) expect_doubt(data, "line 1", "`header`");
    expect_none(top + rows, {.header = true});
    expect_none(top + rows, {.header = false});
  }
  expect_none("0,10,20,30\n40,50,60,70\n80,90,100,110\n120,130,140,150\n");
}

TEST_F(TextDoubts, BlankLinesInASingleColumn) {
  const std::string text = "depth\n7\n8\n\n\n9\n\n\n";
  for (const Dataset& data : both(text)) {
    expect_doubt(data, "line 4 (and 1 more)", "`missing`");
    EXPECT_EQ(values_of(data, "label"), (Values{7, 8, 9}));
  }
  for (const Dataset& data : both(text, {.missing = -1})) {
    EXPECT_THAT(data.doubts(), IsEmpty());
    EXPECT_EQ(values_of(data, "label"), (Values{7, 8, -1, -1, 9}));
  }
  const std::string late = lines("?.5\n", kPastTheStart) + "\n2\n\n";
  expect_doubt(indexed(late), "line 30001");
  for (const Dataset& data : both(late, {.missing = -1})) {
    const Values values = values_of(data, "label");
    EXPECT_EQ(Values(values.begin() + kPastTheStart, values.end()), (Values{-1, 2}));
  }
  expect_doubt(indexed("depth\n\n7\n8\n", {.missing = -1}), "line 2");
  for (const char* spaced : {"7\r\r\n8\r\r\n", "depth\n\n7\n\n8\n", "7\n8\n\n\n"}) {
    expect_none(spaced);
    EXPECT_EQ(indexed(spaced, {.missing = -1}).size(), 2);
  }
  expect_none("1,0\n\n2,1\n3,0\n");
}

TEST_F(TextDoubts, ALabelThatMissingStandsInFor) {
  const std::string start = "area,rooms,price\n,2,7\n";
  for (const std::string cell : {"", "NA", "nan", "\"\""}) {
    const std::string text = (start + "5,3,").append(cell).append("\n6,4,\n");
    for (const Dataset& data : both(text, {.missing = 0})) {
      expect_doubt(data, "line 3, column 2 (\"price\")", "reads as 0", "`label_dtype` to f64");
      EXPECT_EQ(values_of(data, "label"), (Values{7, 0, 0}));
    }
    const Dataset remedied = indexed(text, {.missing = NAN, .label_dtype = DType::f64});
    EXPECT_THAT(remedied.doubts(), IsEmpty());
    EXPECT_THAT(values_of(remedied, "label"), ElementsAre(7, testing::IsNan(), testing::IsNan()));
    expect_none(text);
  }
  expect_doubt(indexed(lines("?.5,?,?\n", kPastTheStart) + "NA,1,2\n", {.label = 0, .missing = -1}),
               "line 30001, column 0", "reads as -1", "set it to nan.");
  expect_doubt(indexed(start + "5,?,1\n6,4,\n", {.label = {2, 1}, .missing = 0}),
               "line 3, column 1");

  expect_none(start + "5,3,0\n", {.missing = 0});
  expect_none("1,cat\n2,NA\n3,dog\n", {.missing = -1});
  expect_none("1,cat\n2,NA\n3,dog\n", {.classes = {"cat", "dog"}, .missing = -1});
  expect_doubt(indexed("1,cat\n2,\n3,dog\n", {.missing = 40}), "line 2", "reads as 40", "bad rows");
  expect_none("1,EU\n2,NA\n", {.classes = {"EU", "NA"}, .missing = 40});
  // These are bad rows.
  expect_none("1,cat\n2,\n3,dog\n", {.missing = 1});
  expect_none(start + "5,3,1\n6,NA\n", {.missing = 0});
  expect_none(start + "5,3,\n", {.missing = -1, .label_dtype = DType::u8});
}

TEST_F(TextDoubts, AColumnThatIsAlwaysEmptyBetweenTabs) {
  const std::string text = "7\t8\t\t1\n9\t6\t\t0\n";
  for (const Dataset& data : both(text)) expect_doubt(data, "column 2", "`delimiter`");
  EXPECT_EQ(values_of(indexed(text, {.missing = 5, .delimiter = '\t'})),
            (Values{7, 8, 5, 9, 6, 5}));
  expect_none(text, {.delimiter = ' '});
  expect_none("7\t8\t\t1\n9\t6\t0\n5\t\t4\t1\n");
}

TEST_F(TextDoubts, QuotesThatTakeInRows) {
  const std::string joined = "\"Go west,5,0\nok,6,1\nsize 12\",7,0\n";
  const std::string start = "what,x,y\nok,4,1\n";
  for (const Dataset& data : both(start + joined, {.skip = {0}})) {
    expect_doubt(data, "line 3", "`quotes`");
    EXPECT_EQ(values_of(data), (Values{4, 7}));
  }
  for (const Dataset& data : both(start + joined, {.skip = {0}, .quotes = false})) {
    EXPECT_EQ(values_of(data), (Values{4, 5, 6, 7}));
  }
  expect_none(start + joined, {.skip = {0}, .quotes = true});
  expect_none(start + "\"one, two, three\nfour\",5,0\n", {.skip = {0}});

  const std::string late = start + lines("ok,?,?\n", kPastTheStart) + joined;
  const std::vector<Dataset> readers = both(late, {.skip = {0}});
  expect_doubt(readers[0], "line 30003");
  EXPECT_THAT([&] { values_of(readers[1]); }, fails_with<DataError>("line 30003", "`quotes`"));
}

TEST_F(TextDoubts, QuotesCanBeOrdinaryCharacters) {
  const std::string text = "1\tplain\n2\t\"A\" grade\n";
  EXPECT_THAT([&] { values_of(indexed(text)); }, fails_with<DataError>("line 2", "`quotes`"));
  EXPECT_THAT(indexed(text, {.quotes = false}).class_names(), ElementsAre("\"A\" grade", "plain"));
}

TEST_F(TextDoubts, AStrayQuoteEndsAStreamAtItsLine) {
  for (const char* stray : {"\"3,0\n", "3,\"0\n"}) {
    const std::string text = std::string("x,y\n1,0\n2,1\n") + stray + lines("?,1\n", 500'000);
    const auto at_its_line = fails_with<DataError>("line 4", "never closed", "`quotes`");
    EXPECT_THAT([&] { return indexed(text); }, at_its_line);
    Loader loader(stream_csv(folder_ / "t.csv"), {.batch_size = 2, .order = Order::sequential});
    const Batch before = loader.next();
    EXPECT_EQ(elements<float>(before["data"]), (std::vector<float>{1, 2}));
    EXPECT_THAT([&] { return loader.next(); }, at_its_line);
    loader.seek({0, 50'000});  // minutes, if each row searched for the closing quote again
    EXPECT_THAT([&] { return loader.next(); }, at_its_line);
    EXPECT_THAT([&] { return indexed(std::string("x,y\n") + stray + "4,1\n"); },
                fails_with<DataError>("line 2", "never closed"));
  }
}

TEST_F(TextDoubts, AStrayQuoteDoesNotSwayTheDelimiter) {
  const std::string text = "1,5;0\n2,5;\"1\n" + lines("?,5;1\n", 100);
  Loader loader(stream_csv(folder_.write("t.csv", text), {.label = 1}),
                {.batch_size = 1, .order = Order::sequential});
  const Batch before = loader.next();
  EXPECT_EQ(*before["data"].data<float>(), 1.5);
  EXPECT_THAT([&] { return loader.next(); }, fails_with<DataError>("line 2", "never closed"));
}

TEST_F(TextDoubts, AHeaderThatComesAgain) {
  for (const std::string header : {"a,b,y\n", "0,1,2\n"}) {
    const std::string part = header + lines("?.5,?.25,?\n", kPastTheStart);
    const std::vector<Dataset> readers =
        both((part + "\xef\xbb\xbf").append(part), {.header = true});
    expect_doubt(readers[0], "line 30002 repeats the header", "left out");
    for (const Dataset& data : readers) {
      EXPECT_EQ(values_of(data, "label").size(), 2 * kPastTheStart);
    }
  }
  const Dataset unsure = indexed("0,1,2,3\n0,0,0,0\n0,1,2,3\n5,5,5,5\n", {.header = true});
  expect_doubt(unsure, "line 3", "read as a sample");
  EXPECT_EQ(unsure.size(), 3);
  expect_none("0\n1\n0\n2\n", {.header = true});
  EXPECT_EQ(indexed("0\n1\n0\n2\n", {.header = true}).size(), 3);
}

TEST_F(TextDoubts, ALastRowOfTotals) {
  for (const Dataset& data : both("2,1.5\n3,2.5\n9,0.25\n14,4.25\n")) {
    expect_doubt(data, "line 4", "totals");
  }
  expect_doubt(indexed("a,2,1\nb,4,0\nAverage,3,0.5\n", {.skip = {0}}), "line 3");
  const std::string many = lines("?,1?\n", kPastTheStart);
  expect_doubt(indexed(many + "135000,435000\n"), "line 30001");
  expect_none(many + "135001,435001\n");
  expect_none("1,0\n2,1\n3,1\n");
}

TEST_F(TextDoubts, ClassNamesThatAreAmounts) {
  for (const char* pattern : {"?,\"2,10?.75\"\n", "?,$?\n", "?,?.5%\n", "?,1 20? €\n"}) {
    expect_doubt(indexed(lines(pattern, 4), {.label = 1, .decimal = '.'}), "like numbers");
  }
  expect_none("1,18-25\n2,26-64\n3,65+\n", {.label = 1});
  expect_none("1,5%\n2,9%\n", {.label = 1, .classes = {"5%", "9%"}});
}

TEST_F(TextDoubts, ClassNamesThatAreNearlyTheSame) {
  for (const std::string odd : {"Sea Lion", "sea_lion", "sea lion."}) {
    const Dataset data = indexed(lines("?,sea lion\n?,seal\n", kPastTheStart) + "1," + odd);
    expect_doubt(data, '"' + odd + '"', "\"sea lion\"", "`classes`");
    EXPECT_EQ(data.class_names().size(), 3);
  }
  expect_none("1,a\n2,A\n3,Aa\n4,AA\n5,BBB\n6,BBB-\n7,a\n");
}

TEST_F(TextDoubts, OrdinaryTablesRaiseNone) {
  std::mt19937 random(1);
  for (int table = 0; table < 200; ++table) {
    const std::size_t width = 2 + random() % 9;
    std::string text;
    for (std::size_t row = 0; row < 20; ++row) {
      for (std::size_t column = 0; column < width; ++column) {
        text += std::to_string(random() % (10 << column)) + (column % 3 == 1 ? ".5," : ",");
      }
      text += std::to_string(row % 3) + '\n';
    }
    expect_none(text);
  }
}

}  // namespace
}  // namespace stoker::test
