#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

using namespace std::string_literals;

class TextLayouts : public testing::Test {
 protected:
  [[nodiscard]] Dataset read(const std::string& text, const CsvOptions& options = {}) const {
    return open_csv(folder_.write("table", text), options);
  }

  Folder folder_;
};

std::string as_utf16(const std::string& ascii, bool big_endian) {
  std::string wide;
  for (const char letter : ascii) wide += big_endian ? "\0"s + letter : letter + "\0"s;
  return wide;
}

TEST_F(TextLayouts, NeedNoOptions) {
  const std::string plain = "1.5,2,0\n-3,4.25,1\n";
  for (const std::string& text : {
           plain,
           "1.5,2,0\r\n-3,4.25,1"s,
           "1.5,2,0\r-3,4.25,1\r"s,
           "1.5;2;0\n-3;4.25;1\n"s,
           "1,5;2;0\n-3;4,25;1\n"s,
           "\"1,5\",2,0\n-3,\"4,25\",1\n"s,
           "1.5\t2\t0\n-3\t4.25\t1\n"s,
           "1.5|2|0\n-3|4.25|1\n"s,
           "  1.5     2  0\n   -3  4.25  1 \n"s,
           " 1.5 , +2 , 0 \n-3, 4.25, 1\n"s,
           "1.5,2,0,\n-3,4.25,1,\n"s,
           "1.5e0,2.000e+00,0.000e+00\n-3E0,425e-2,1.000e+00\n"s,
           "\n# note\n1.5,2,0\n\n,,\n# \"quote\n-3,4.25,1\n\n"s,
           "a,b,c\n" + plain,
           "\"a,\"\"x\"\"\",\"b\nb\",c\n\"1.5\",\"2\",\"0\"\n-3,4.25,1\n"s,
           "Summary of 2020\nsecond line, of a title\n\na,b,c\n" + plain,
           "Title,,\na,b,c\n" + plain,
           "\xef\xbb\xbf" + plain,
           "gr\xf6\xdf,b,c\n" + plain,
           "\xff\xfe" + as_utf16("a,b,c\r\n" + plain, false),
           "\xfe\xff" + as_utf16(plain, true),
           as_utf16(plain, false),
           ",a,b,c\n0,1.5,2,0\n1,-3,4.25,1\n"s,
           "\"\",\"a\",\"b\",\"c\"\n\"1\",1.5,2,0\n\"2\",-3,4.25,1\n"s,
           "\"a\" \"b\" \"c\"\n\"1\" 1.5 2 0\n\"2\" -3 4.25 1\n"s,
           "CLASS,a,b\n0,1.5,2\n1,-3,4.25\n"s,
           ",,a,b,c\nx,0,1.5,2,0\nx,1,-3,4.25,1\n"s,
           ",Unnamed: 0,a,b,c\n0,7,1.5,2,0\n1,3,-3,4.25,1\n"s,
           ",400,410,420\n0,1.5,2,0\n1,-3,4.25,1\n"s,
           "true,False,y\n" + plain,
           "Iris class\n1.5 2 0\n-3 4.25 1\n"s,
           "Messung, Berlin\n1,5 2 0\n-3 4,25 1\n"s,
           "# a target b\n1.5 0 2\n-3 1 4.25\n"s,
       }) {
    SCOPED_TRACE(text);
    for (const Dataset& data : {read(text), stream_csv(folder_ / "table")}) {
      EXPECT_EQ(data.schema(), (Schema{{"data", DType::f32, {2}}, {"label", DType::i64, {}}}));
      EXPECT_EQ(values_of(data), (Values{1.5, 2, -3, 4.25}));
      EXPECT_EQ(values_of(data, "label"), (Values{0, 1}));
    }
  }
}

TEST_F(TextLayouts, APromisedHeaderCostsNoSample) {
  for (const char* text : {"# a b y\n1.5 2 0\n-3 4.25 1\n", "a b y\n9 1.5 2 0\n4 -3 4.25 1\n",
                           "400,410,420\n1.5,2,0\n-3,4.25,1\n"}) {
    EXPECT_EQ(values_of(read(text, {.header = true})), (Values{1.5, 2, -3, 4.25})) << text;
  }
}

TEST_F(TextLayouts, KnowPandasHeaderForAFrameJoinedWithItsLabels) {
  EXPECT_EQ(values_of(read("0,1,2,0\n0.5,4.5,2.5,1\n")), (Values{0.5, 4.5, 2.5}));
  EXPECT_EQ(read("25,0,1,2\n31.5,1,0,0\n22.5,0,0,1\n").size(), 3);
  EXPECT_EQ(values_of(read("0,0,1,2\n1,0.5,9.5,2.5\n0,3.5,4.5,1.5\n", {.label = 0}), "label"),
            (Values{1, 0}));
}

TEST_F(TextLayouts, ReadTruthValuesAsNumbersAndAsNames) {
  EXPECT_EQ(values_of(read("a,b,y\nTrue,FALSE,0\nfalse,TRUE,1\n")), (Values{1, 0, 0, 1}));
  EXPECT_EQ(values_of(read("age,False,True,label\n30,False,True,1\n")), (Values{30, 0, 1}));
  EXPECT_EQ(read("True,False\n1.5,2.5\n").size(), 1);
  EXPECT_EQ(read("True,False,True\nFalse,True,False\n").size(), 2);
  EXPECT_THAT(read("1,true\n2,false\n3,half-true\n").class_names(),
              testing::ElementsAre("false", "half-true", "true"));
}

TEST_F(TextLayouts, TakeHashesAsToldWhereSamplesMayStartWithThem) {
  const std::string text = "tag,x\n#ml,5\nai,6\n";
  EXPECT_EQ(values_of(read(text, {.label = "tag", .comments = false})), (Values{5, 6}));
  EXPECT_EQ(values_of(read(text, {.label = "tag", .comments = true})), Values{6});
  EXPECT_EQ(values_of(read("x,y\n#1,5\n2,6\n")), Values{2});
  EXPECT_EQ(values_of(read("tag,x\n# a, note\nai,6\n", {.label = "tag"})), Values{6});
}

TEST_F(TextLayouts, KnowTheHeadersThatWriteCsvWrites) {
  EXPECT_EQ(read("data0,data1\n1,2\n").schema(), (Schema{{"data", DType::f32, {2}}}));
  EXPECT_EQ(values_of(read("data0,label0,label1\n1,2,3\n"), "label"), (Values{2, 3}));
}

TEST_F(TextLayouts, ListEveryGuessWithItsOption) {
  const std::string text = "Title\n;x;kind\n0;1,5;b\n1;2;a\n";
  const std::string description = read(text).describe();
  for (const char* option : {"encoding", "delimiter", "decimal", "skip_lines", "header", "label",
                             "index_column", "classes"}) {
    EXPECT_THAT(description, testing::HasSubstr("(option `"s + option + "`)"));
  }
  const Dataset told = read(text, {.label = "kind",
                                   .classes = {"b", "a"},
                                   .delimiter = ';',
                                   .decimal = ',',
                                   .header = true,
                                   .skip_lines = 1,
                                   .index_column = false,
                                   .encoding = "utf-8"});
  EXPECT_THAT(told.describe(), testing::Not(testing::HasSubstr("guessed")));
  EXPECT_EQ(values_of(told), (Values{0, 1.5, 1, 2}));
  EXPECT_EQ(values_of(told, "label"), (Values{0, 1}));
}

TEST_F(TextLayouts, TakeLabelsFromAnyColumns) {
  const std::string text = "a,b,c,when\n1,2,3.5,today\n";
  EXPECT_EQ(values_of(read(text, {.label = 0, .skip = {-1}}), "label"), Values{1});
  EXPECT_EQ(values_of(read(text, {.label = {"c", "a"}, .skip = {"when"}}), "label"),
            (Values{3.5, 1}));
  EXPECT_EQ(read(text, {.label = LabelColumn::none(), .shape = {3, 1}, .skip = {3}}).schema(),
            (Schema{{"data", DType::f32, {3, 1}}}));
}

TEST_F(TextLayouts, TellClassesNamesAndTargetsApart) {
  const Dataset named = read("1,pear\n2,\"a \"\"b\"\"\"\n3,caf\xe9\n4,pear\n");
  EXPECT_THAT(named.class_names(), testing::ElementsAre("a \"b\"", "caf\xc3\xa9", "pear"));
  EXPECT_EQ(values_of(named, "label"), (Values{2, 0, 1, 2}));

  std::string late_real;
  for (int row = 0; row < 30'000; ++row) late_real += "1," + std::to_string(row % 2) + '\n';
  late_real += "1,0.5\n";
  EXPECT_EQ(read(late_real).schema()[1].dtype, DType::f32);
  EXPECT_THAT([&] { values_of(stream_csv(folder_ / "table")); },
              fails_with<DataError>("line 30001", "`label_dtype`"));

  const Batch batch = Loader(read("1,9007199254740993\n"), {.batch_size = 1}).next();
  EXPECT_EQ(*batch["label"].data<std::int64_t>(), 9'007'199'254'740'993);
}

TEST_F(TextLayouts, FillMissingCellsOnlyWhenAsked) {
  EXPECT_EQ(values_of(read("1,2,3,0\n,?,NA,1\n4,nan,5,0\n", {.missing = -1})),
            (Values{1, 2, 3, -1, -1, -1, 4, -1, 5}));
  const std::string names = "1,EU\n2,NA\n3,AS\n";
  EXPECT_EQ(values_of(read(names, {.missing = -1}), "label"), (Values{1, -1, 0}));
  EXPECT_THAT([&] { values_of(read(names, {.missing = 0})); },
              fails_with<DataError>("line 2", "missing label", "`classes`"));
}

TEST_F(TextLayouts, AreJoinedOnlyWithTheirColumnsInOneOrder) {
  const Dataset first = read("age,pay,label\n30,500,0\n").cast(DType::f64).slice(0, 1);
  const auto joined_with = [&](const std::string& text) {
    return values_of(
        concat({first, stream_csv(folder_.write("more", text), {.dtype = DType::f64})}));
  };
  EXPECT_EQ(joined_with("label,age,pay\n1,50,700\n"), (Values{30, 500, 50, 700}));
  EXPECT_THAT([&] { joined_with("pay,age,label\n700,50,1\n"); },
              fails_with<DataError>("\"pay\" where", "\"age\""));
}

TEST_F(TextLayouts, JoinFeaturesAndLabelsFromTwoFiles) {
  const Dataset data = zip(read("1 2\n3 4\n", {.label = LabelColumn::none()}),
                           open_csv(folder_.write("y", "7.000e+00\n8.000e+00\n")));
  EXPECT_EQ(data.schema()[1], (Field{"label", DType::i64, {}}));
  EXPECT_EQ(values_of(data, "label"), (Values{7, 8}));
}

}  // namespace
}  // namespace stoker::test
