// What a table reads as. Files are in python/test_tables.py.
#include <cmath>

#include "support/files.hpp"
#include "support/samples.hpp"
#include "support/small_tables.hpp"

namespace stoker::test::c_data {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

template <class T>
std::vector<T> sequence_at(const Dataset& data, std::int64_t row, const char* field = "data") {
  const Sample sample = data.read(row);
  return {sample.get<T>(field).begin(), sample.get<T>(field).end()};
}

TEST(Tables, MakeDataCategoriesAndALabel) {
  ArrowArrayStream stream = stream_of({{houses()}});
  const Dataset data = from_arrow(&stream, {.categorical = {"town"}});
  EXPECT_THAT(data.schema(),
              ElementsAre(Field{"data", DType::f32, {2}}, Field{"categories", DType::i32, {1}},
                          Field{"label", DType::i64, {}}));
  EXPECT_THAT(values_of(data), ElementsAre(1.5, 4, 2.5, 5, 3.5, 6));
  EXPECT_THAT(values_of(data, "categories"), ElementsAre(2, 1, 0));
  EXPECT_THAT(values_of(data, "label"), ElementsAre(1, 0, 1));
  EXPECT_THAT(data.vocabularies(), ElementsAre(ElementsAre("Bonn", "Ulm")));
  EXPECT_THAT(data.class_names(), ElementsAre("a", "b"));
  EXPECT_THAT(data.describe(), HasSubstr("guessed label: column 3 (\"class\")"));
  EXPECT_THAT(data.doubts(), IsEmpty());
}

TEST(Tables, TakeColumnsInTheOrderGiven) {
  const Dataset data = table_of({houses()}, {.label = {"rooms", "area"}, .categorical = {-1, 1}});
  EXPECT_THAT(values_of(data, "categories"), ElementsAre(2, 2, 1, 1, 2, 0));
  EXPECT_THAT(values_of(data, "label"), ElementsAre(4, 1.5, 5, 2.5, 6, 3.5));
  EXPECT_THAT(values_of(table_of({houses()}, {.data = {"rooms", "area"}})),
              ElementsAre(4, 1.5, 5, 2.5, 6, 3.5));
}

TEST(Tables, ReadEveryKindOfNumber) {
  const auto values = [](const Node& column) {
    return values_of(one_column(column, {.dtype = DType::f64}));
  };
  EXPECT_THAT(values(numbers<std::int8_t>("x", "c", {-128, 127})), ElementsAre(-128, 127));
  EXPECT_THAT(values(numbers<std::uint8_t>("x", "C", {255})), ElementsAre(255));
  EXPECT_THAT(values(numbers<std::int16_t>("x", "s", {-300})), ElementsAre(-300));
  EXPECT_THAT(values(numbers<std::uint16_t>("x", "S", {65535})), ElementsAre(65535));
  EXPECT_THAT(values(numbers<std::uint32_t>("x", "I", {4000000000})), ElementsAre(4e9));
  EXPECT_THAT(values(numbers<std::int64_t>("x", "l", {-5000000000})), ElementsAre(-5e9));
  EXPECT_THAT(values(numbers<std::uint64_t>("x", "L", {1ULL << 63})), ElementsAre(0x1p63));
  EXPECT_THAT(values(numbers<std::uint16_t>("x", "e", {0x3e00})), ElementsAre(1.5));
  EXPECT_THAT(values(numbers<float>("x", "f", {0.25F})), ElementsAre(0.25));
  EXPECT_THAT(values(Node{"x", "b", 3, {{}, bits_of({true, false, true})}}.without_first(1)),
              ElementsAre(0, 1));
  EXPECT_THAT(values(numbers<std::int32_t>("x", "d:9,2,32", {-110})), ElementsAre(-1.1));
  EXPECT_THAT(values({"x", "d:38,3", 1, {{}, buffer_of<std::int64_t>({-1234, -1})}}),
              ElementsAre(-1.234));
  EXPECT_THAT(values(coded("x", {1, 0, 1}, reals("", {0.5, 7}))), ElementsAre(7, 0.5, 7));
}

TEST(Tables, AddTheOffsetsOfEveryLevel) {
  const Node all =
      batch({counting("x", 0, 12).with_nulls({10}).without_first(8),
             fixed_lists("v", 2, counting("", 0, 13).without_first(3)).without_first(1),
             texts("t", {"z", "z", "z", "a", "b", "c"}).without_first(2)});
  const Dataset data = table_of({all.without_first(1)}, {.missing = -1});
  EXPECT_THAT(values_of(data), ElementsAre(9, 7, 8, -1, 9, 10, 11, 11, 12));
  EXPECT_THAT(data.class_names(), ElementsAre("a", "b", "c"));
}

TEST(Tables, NumberNamesWhateverTheDictionaryOfEachBatch) {
  const Dataset data =
      table_of({batch({coded("c", {0, 1}, texts("", {"y", "x", "unused"}))}),
                batch({coded("c", {0, 1, 2}, texts("", {"x", "w", "-"}).with_nulls({2}))})},
               {.categorical = {"c"}});
  EXPECT_THAT(data.vocabularies(), ElementsAre(ElementsAre("w", "x", "y")));
  EXPECT_THAT(values_of(data, "categories"), ElementsAre(3, 2, 2, 1, 0));
}

TEST(Tables, SortNumbersByValueAndTextByItsBytes) {
  const Dataset data = table_of({batch({ints("i", {10, -1, 2}), reals("r", {100000, NAN, 2.5}),
                                        texts("t", {"10", "2", ""})})},
                                {.categorical = {0, 1, 2}});
  EXPECT_THAT(data.vocabularies(),
              ElementsAre(ElementsAre("-1", "2", "10"), ElementsAre("2.5", "100000"),
                          ElementsAre("", "10", "2")));
  EXPECT_THAT(values_of(data, "categories"), ElementsAre(3, 2, 2, 1, 0, 3, 2, 1, 1));
}

TEST(Tables, LetMissingStandInForNullAndNan) {
  EXPECT_THAT(values_of(one_column(reals("x", {NAN, 1e300, 2}).with_nulls({1}), {.missing = 9})),
              ElementsAre(9, 9, 2));
  EXPECT_THAT(values_of(one_column(reals("x", {NAN}))), ElementsAre(testing::IsNan()));
  EXPECT_THAT(values_of(one_column({"x", "n", 2, {}}, {.missing = 4})), ElementsAre(4, 4));
  EXPECT_THAT(values_of(one_column(fixed_lists("x", 2, counting("", 0, 4)).with_nulls({0}),
                                   {.missing = 7})),
              ElementsAre(7, 7, 2, 3));
  const Node unlabelled = batch({ints("x", {1, 2}), texts("y", {"a", ""}).with_nulls({1})});
  EXPECT_THAT(values_of(table_of({unlabelled}, {.missing = -1}), "label"), ElementsAre(0, -1));
  EXPECT_THAT([&] { return table_of({unlabelled}, {.missing = 0}).read(1); },
              fails_with<RowError>("no class's"));
}

TEST(Tables, MakeVectorsOfListsOfOneLength) {
  const Node grid = fixed_lists("x", 2, fixed_lists("", 3, counting("", 0, 12)));
  EXPECT_THAT(one_column(grid).schema(), ElementsAre(Field{"data", DType::f32, {2, 3}}));
  EXPECT_THAT(sequence_at<float>(one_column(grid), 1), ElementsAre(6, 7, 8, 9, 10, 11));
  const Node beside =
      batch({lists("v", {0, 2, 4}, counting("", 0, 4)), ints("w", {8, 9}), ints("y", {0, 1})});
  EXPECT_THAT(values_of(table_of({beside})), ElementsAre(0, 1, 8, 2, 3, 9));
}

TEST(Tables, ReadDenseAndSparseVectorsOfSpark) {
  const Node vectors = structs(
      "x", {numbers<std::int8_t>("type", "c", {1, 0, 0}), ints("size", {0, 3, 3}).with_nulls({0}),
            lists("indices", {0, 0, 1, 2}, ints("", {2, 3})).with_nulls({0}),
            lists("values", {0, 3, 4, 5}, reals("", {1, 2, 3, 4, 5}))});
  EXPECT_THAT(values_of(one_column(vectors).slice(0, 2)), ElementsAre(1, 2, 3, 0, 0, 4));
  EXPECT_THAT([&] { return one_column(vectors).read(2); },
              fails_with<RowError>("row 2", "sparse vector"));
}

TEST(Tables, MakeASequenceOfAListThatKeepsItsType) {
  const Node tokens = lists("x", {0, 3, 3, 3, 5}, counting("", 1, 5)).with_nulls({2});
  const Dataset data = table_of({batch({tokens})}, {.missing = 0});
  EXPECT_THAT(data.schema(), ElementsAre(Field{"data", DType::i32, {kVariable}}));
  EXPECT_THAT(sequence_at<std::int32_t>(data, 0), ElementsAre(1, 2, 3));
  EXPECT_THAT(sequence_at<std::int32_t>(data, 1), IsEmpty());
  EXPECT_THAT(sequence_at<std::int32_t>(data, 2), IsEmpty());
  EXPECT_THAT(sequence_at<std::uint16_t>(one_column(tokens, {.dtype = DType::u16}), 3),
              ElementsAre(4, 5));

  const Node points = lists("y", {0, 1, 3}, fixed_lists("", 2, reals("", {1, 2, 3, 4, 5, 6})));
  const Dataset labelled = table_of({batch({ints("x", {0, 1}), points})}, {.label = "y"});
  EXPECT_THAT(labelled.schema(), Contains(Field{"label", DType::f64, {kVariable, 2}}));
  EXPECT_THAT(sequence_at<double>(labelled, 1, "label"), ElementsAre(3, 4, 5, 6));
}

TEST(Tables, DecodePicturesFromTheirBytesOrPaths) {
  const Folder folder;
  const std::filesystem::path file = folder.write("b.pgm", "P5 1 1 255 c");
  const Node pictures =
      structs("image", {texts("bytes", {"P5 2 1 255 ab", "", "", "junk"}).with_nulls({1, 2}),
                        texts("path", {"", "b.pgm", "gone.pgm", ""})});
  const Dataset data =
      one_column(pictures, {.pictures = {.pixels = Pixels::grey, .root = file.parent_path()}});
  EXPECT_THAT(data.schema(), ElementsAre(Field{"data", DType::u8, {1, kVariable, kVariable}}));
  EXPECT_THAT(sequence_at<std::uint8_t>(data, 0), ElementsAre('a', 'b'));
  EXPECT_THAT(sequence_at<std::uint8_t>(data, 1), ElementsAre('c'));
  EXPECT_THAT([&] { return data.read(2); },
              fails_with<RowError>("row 2, column 0", "gone.pgm", "`root`"));
  EXPECT_THAT([&] { return data.read(3); }, fails_with<RowError>("row 3, column 0 (\"image\")"));

  const Dataset streamed = one_column(
      pictures,
      {.pictures = {.pixels = Pixels::stored, .root = file.parent_path()}, .stream = true});
  EXPECT_THAT(values_of(streamed.resize({.height = 1, .width = 2}).without_bad_rows()),
              ElementsAre('a', 'b', 'c', 'c'));
}

TEST(Tables, LeaveOutAPandasIndexUnlessItIsChosen) {
  const Node frame =
      batch({ints("x", {1}), ints("y", {2}), ints("id", {3}), ints("__index_level_1__", {4})})
          .with_metadata(
              "pandas",
              R"({"index_columns": ["id", {"kind": "range"}], "attributes": {"a\"NaN": NaN}})");
  EXPECT_THAT(values_of(table_of({frame})), ElementsAre(1));
  EXPECT_THAT(values_of(table_of({frame}), "label"), ElementsAre(2));
  EXPECT_THAT(values_of(table_of({frame}, {.data = {"id"}})), ElementsAre(3));
}

TEST(Tables, TakeTheClassesOfHuggingFace) {
  const Node saved =
      batch({ints("x", {1, 2, 3, 4}), numbers<std::int64_t>("label", "l", {1, 0, -1, 2})})
          .with_metadata(
              "huggingface",
              R"({"info": {"features": {"label": {"_type": "ClassLabel", "names": ["neg", "pos"]}}}})");
  const Dataset data = table_of({saved});
  EXPECT_THAT(data.class_names(), ElementsAre("neg", "pos"));
  EXPECT_THAT(values_of(data.slice(0, 2), "label"), ElementsAre(1, 0));
  EXPECT_THAT([&] { return data.read(2); }, fails_with<RowError>("label is missing", "-1"));
  EXPECT_THAT([&] { return data.read(3); },
              fails_with<RowError>("\"2\" is not one of the 2 classes"));
  EXPECT_THAT(
      values_of(table_of({saved}, {.classes = {"pos", "neg"}, .missing = -1}).slice(0, 3), "label"),
      ElementsAre(0, 1, -1));
}

TEST(Tables, ReleaseTheProducerWhetherTheyOpenOrNot) {
  const auto life = std::make_shared<int>();
  ArrowArrayStream stream = stream_of({{houses(), houses()}, false, life});
  const Dataset data = from_arrow(&stream, {.skip = {"town"}});
  EXPECT_EQ(life.use_count(), 1);
  EXPECT_EQ(data.size(), 6);
  EXPECT_THAT([&] { return from_arrow(&stream); }, fails_with<OptionError>("released"));

  stream = stream_of({{houses()}, true, life});
  EXPECT_THAT([&] { return from_arrow(&stream); },
              fails_with<DataError>("the query was cancelled"));
  EXPECT_EQ(life.use_count(), 1);
}

TEST(Tables, AreReadInOrderIfTheyExceedMemoryAndSayWhatAShuffleNeeds) {
  std::vector<Node> batches;
  for (int first = 0; first < 3000; first += 300) {
    batches.push_back(
        batch({counting("x", first, 300), numbers("y", "c", std::vector<std::int8_t>(300, 1))}));
  }
  const LoaderOptions in_order{.batch_size = 77, .order = Order::sequential};
  const TableOptions wide{.dtype = DType::f64};
  // The batches fit, and the wider rows do not.
  const Dataset data = table_of(batches, wide, 40000);
  EXPECT_FALSE(data.has_size());
  EXPECT_EQ(delivered_bytes(data, in_order), delivered_bytes(table_of(batches, wide), in_order));
  EXPECT_THAT([&] { Loader(data, {.batch_size = 1}); },
              fails_with<OptionError>("needs about 46.9 KiB", "`shuffle_window`"));

  const Dataset once = table_of(batches, wide, 4000);
  EXPECT_THAT([&] { Loader(once, {.batch_size = 1}); },
              fails_with<OptionError>("needs over 3.9 KiB"));
  EXPECT_EQ(values_of(once), values_of(data));
  EXPECT_THAT([&] { values_of(once); }, fails_with<DataError>("second time"));
  EXPECT_THAT(table_of(batches, {.stream = false}, 4000).describe(), Not(HasSubstr("streamed")));
}

TEST(Tables, AreStreamedIfLaterRowsProveLargerThanTheFirst) {
  const Node small = batch({lists("x", {0, 1}, numbers<std::int8_t>("", "c", {1}))});
  const Node large =
      batch({lists("x", {0, 1000}, numbers("", "c", std::vector<std::int8_t>(1000, 2)))});
  const Dataset data = table_of({small, large}, {.dtype = DType::f64}, 4000);
  EXPECT_FALSE(data.has_size());
  EXPECT_EQ(sequence_at<double>(data.cache(), 1), std::vector<double>(1000, 2));
}

TEST(Tables, GiveTheRowsOfAStreamBeforeItsFailure) {
  ArrowArrayStream stream = stream_of({{batch({counting("x", 0, 3).with_nulls({1})})}, true});
  Loader loader(from_arrow(&stream, {.stream = true}),
                {.batch_size = 1, .order = Order::sequential});
  const auto next = [&] {
    const Batch one = loader.next();
    return elements<float>(one["data"]);
  };
  EXPECT_THAT(next(), ElementsAre(0));
  EXPECT_THAT(next, fails_with<RowError>("row 1"));
  loader.seek({.epoch = 0, .sample = 2});
  EXPECT_THAT(next(), ElementsAre(2));
  EXPECT_THAT(next, fails_with<DataError>("the query was cancelled"));
  EXPECT_THAT([] { return table_of({houses()}, {.categorical = {"town"}, .stream = true}); },
              fails_with<OptionError>("\"town\"", "`vocabularies`"));
}

TEST(Tables, ReportProgressAndAreCancelledFromIt) {
  std::int64_t last = 0;
  static_cast<void>(
      table_of({houses(), houses()},
               {.skip = {1}, .progress = [&](std::int64_t done, std::int64_t) { last = done; }}));
  EXPECT_EQ(last, 6);
  const Progress cancel = [](std::int64_t, std::int64_t) { throw std::logic_error("cancelled"); };
  EXPECT_THROW(static_cast<void>(table_of({houses()}, {.skip = {1}, .progress = cancel})),
               std::logic_error);
}

}  // namespace
}  // namespace stoker::test::c_data
