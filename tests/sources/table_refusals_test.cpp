#include "support/files.hpp"
#include "support/samples.hpp"
#include "support/small_tables.hpp"

namespace stoker::test::c_data {
namespace {

using testing::ElementsAre;

TEST(Tables, NameTheRowColumnAndRemedyOfABadCell) {
  const auto expect = [](const Node& column, const TableOptions& options, const char* cause,
                         const char* remedy) {
    const Dataset data = one_column(column, options);
    EXPECT_THAT([&] { return data.read(1); },
                fails_with<RowError>("row 1, column 0 (\"x\")", cause, remedy));
    EXPECT_EQ(data.without_bad_rows().size(), 2);
  };
  expect(ints("x", {1, 2, 3}).with_nulls({1}), {}, "is missing", "`missing`");
  expect(ints("x", {1, 2, 3}).with_nulls({1}), {.dtype = DType::u8, .missing = -1},
         "u8 cannot hold", "`dtype`");
  expect(ints("x", {1, 256, 3}), {.dtype = DType::u8}, "256 does not fit u8", "`dtype`");
  expect(reals("x", {1, 1.5, 3}), {.dtype = DType::i32}, "1.5 does not fit i32", "`dtype`");
  expect(reals("x", {1, 1e39, INFINITY}), {}, "1e+39 does not fit f32", "`dtype`");
  expect(lists("x", {0, 2, 3, 5}, counting("", 0, 5)), {.shape = {2}}, "has 1 values", "`shape`");
  expect(lists("x", {0, 1, 2, 3}, lists("", {0, 2, 3, 5}, counting("", 0, 5))), {}, "has 1 values",
         "pad those within");
  expect(lists("x", {0, 2, 3, 5}, counting("", 0, 5)).with_nulls({1}), {}, "is missing",
         "`missing`");
  expect(lists("x", {0, 2, 3, 5}, counting("", 0, 5).with_nulls({2})), {}, "is missing",
         "`missing`");
  EXPECT_THAT(
      [] { return table_of({houses()}, {.classes = {"b"}, .skip = {1}}).read(1); },
      fails_with<RowError>("row 1, column 3", "\"a\" is not one of the 1 classes", "`classes`"));
}

TEST(Tables, FindBadRowsInAnyColumnOfAnyBatch) {
  const Dataset data = table_of({batch({counting("a", 0, 9000).with_nulls({8999, 7}),
                                        counting("b", 0, 9000).with_nulls({7, 3})}),
                                 batch({counting("a", 0, 2), counting("b", 0, 2).with_nulls({1})})},
                                {.label = LabelColumn::none()});
  Rows bad;
  static_cast<void>(
      data.without_bad_rows([&](const RowError& error) { bad.push_back(error.row()); }));
  EXPECT_THAT(bad, ElementsAre(3, 7, 8999, 9001));
}

TEST(Tables, RefuseColumnsThatCannotBeTheirField) {
  EXPECT_THAT([] { return table_of({houses()}); },
              fails_with<DataError>("column 1 (\"town\") holds text", "`categorical`"));
  EXPECT_THAT(
      [] { return table_of({houses()}, {.label = "area"}); },
      fails_with<DataError>(R"(: column 1 ("town"), column 3 ("class") hold text. List them)"));
  EXPECT_THAT([] { return one_column(numbers<std::int64_t>("when", "tsu:", {1})); },
              fails_with<DataError>("\"when\"", "time stamps", "`skip`"));
  EXPECT_THAT(
      [] {
        return one_column(lists("x", {0, 1}, texts("", {"a"})));
      },
      fails_with<DataError>("lists of text"));
  const Node sound =
      batch({structs("x", {texts("bytes", {""}), texts("path", {""})})})
          .with_metadata("huggingface", R"({"info": {"features": {"x": {"_type": "Audio"}}}})");
  EXPECT_THAT([&] { return table_of({sound}); }, fails_with<DataError>("\"Audio\""));
  EXPECT_THAT([] { return table_of({houses()}, {.data = {"size"}}); },
              fails_with<OptionError>("no column named \"size\"", "\"area\""));
  EXPECT_THAT([] { return table_of({houses()}, {.label = 0, .data = {"area"}}); },
              fails_with<OptionError>("named twice"));
  EXPECT_THAT([] { return table_of({batch({ints("x", {})})}); }, fails_with<DataError>("no rows"));
}

TEST(Tables, RefuseWhatIsPastALimit) {
  Node deep = ints("x", {1});
  for (int level = 0; level <= tables::kMaxNesting; ++level) deep = fixed_lists("x", 1, deep);
  EXPECT_THAT([&] { return one_column(deep); }, fails_with<DataError>("limit of 16 levels"));
  EXPECT_THAT(
      [] {
        return one_column({"x", "+w:100000000", 1, {{}}, {{"", "n", 100000000, {}}}});
      },
      fails_with<DataError>("limit of 256.0 MiB"));
  EXPECT_THAT(
      [] {
        return table_of(
            {houses().with_metadata("pandas", std::string(65, '[') + std::string(65, ']'))});
      },
      fails_with<DataError>("\"pandas\"", "64 levels"));
  Node claiming = houses();
  claiming.metadata = "\xff\xff\xff\xff";
  EXPECT_THAT([&] { return table_of({claiming}); }, fails_with<DataError>("limit of 64.0 MiB"));
}

TEST(Tables, RefuseArraysThatContradictThemselves) {
  for (const Node& column : {lists("x", {0, 9}, ints("", {1})), lists("x", {1, 0}, ints("", {1})),
                             coded("x", {1}, ints("", {1})),
                             Node{"x", "+w:2", 1, {{}}, {ints("", {1})}}, Node{"x", "i", 1}}) {
    EXPECT_THAT([&] { return one_column(column); }, fails_with<DataError>("is damaged"));
  }
  EXPECT_THAT(
      [] {
        return table_of({batch({ints("x", {1, 2}), ints("y", {1})})});
      },
      fails_with<DataError>("too short"));
  EXPECT_THAT(
      [] {
        return table_of({batch({ints("x", {1, 2})}).with_nulls({1})});
      },
      fails_with<DataError>("null as a whole"));
}

}  // namespace
}  // namespace stoker::test::c_data
