#include <cmath>

#include "support/files.hpp"
#include "support/samples.hpp"
#include "support/small_tables.hpp"

namespace stoker::test::c_data {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Tables, FollowGivenVocabulariesAndDoubtForeignOnes) {
  const Dataset data =
      table_of({houses()}, {.categorical = {"town"}, .vocabularies = {{"Ulm", "Aue"}}});
  EXPECT_THAT(values_of(data, "categories"), ElementsAre(1, 0, 0));
  EXPECT_THAT(data.doubts(), IsEmpty());
  EXPECT_THAT(table_of({houses()}, {.categorical = {"town"}, .vocabularies = {{"a"}}}).doubts(),
              ElementsAre(HasSubstr("(\"town\") holds \"Ulm\" and no name of its vocabulary")));
}

TEST(Tables, DoubtALabelThatMissingStandsInFor) {
  const Node area = ints("area", {1, 2, 3}).with_nulls({0});
  const Node whole = batch({area, ints("price", {7, 8, 9})});
  const Node gaps = batch({area, ints("price", {7, 8, 9}).with_nulls({1, 2})});
  const Dataset data = table_of({whole, gaps, gaps}, {.missing = 0});
  EXPECT_THAT(data.doubts(),
              ElementsAre(AllOf(HasSubstr("row 4, column 1 (\"price\")"), HasSubstr("reads as 0"),
                                HasSubstr("`label_dtype` to f64"))));
  EXPECT_THAT(values_of(data, "label"), ElementsAre(7, 8, 9, 7, 0, 0, 7, 0, 0));
  const Dataset remedied = table_of({gaps}, {.missing = NAN, .label_dtype = DType::f64});
  EXPECT_THAT(remedied.doubts(), IsEmpty());
  EXPECT_THAT(values_of(remedied, "label"), ElementsAre(7, testing::IsNan(), testing::IsNan()));

  const Node pair = batch({area, reals("x", {1, 2, NAN}), reals("y", {1, NAN, 3})});
  for (const bool stream : {false, true}) {
    EXPECT_THAT(table_of({pair}, {.label = {"x", "y"}, .missing = -1, .stream = stream}).doubts(),
                ElementsAre(HasSubstr("row 1, column 2 (\"y\")")));
  }

  EXPECT_THAT(table_of({whole}, {.missing = 0}).doubts(), IsEmpty());
  EXPECT_THAT(table_of({gaps}).doubts(), IsEmpty());
  EXPECT_THAT(table_of({gaps}, {.missing = 0.5}).doubts(), IsEmpty());  // bad rows
  EXPECT_THAT(table_of({gaps}, {.label = "price", .skip = {"area"}, .missing = 0}).doubts(),
              IsEmpty());
  const Node named = batch({area, texts("y", {"a", "b", ""}).with_nulls({2})});
  EXPECT_THAT(table_of({named}, {.missing = -1}).doubts(), IsEmpty());
  EXPECT_THAT(table_of({named}, {.missing = 40}).doubts(), ElementsAre(HasSubstr("reads as 40")));
  EXPECT_THAT([&] { return table_of({named}, {.missing = NAN}).read(2); },
              fails_with<RowError>("the label is missing"));
  EXPECT_THAT(
      [&] {
        return table_of({named}, {.pictures = {.classes = {"b", "a"}}});
      },
      fails_with<OptionError>("Set `classes`"));
}

TEST(Tables, DoubtAWholeNumberThatIsRounded) {
  EXPECT_THAT(one_column(ints("id", {1 << 30, 16777217})).doubts(),
              ElementsAre(HasSubstr("row 1, column 0 (\"id\"): 16777217 is rounded")));
  EXPECT_THAT(one_column(ints("id", {16777217}), {.dtype = DType::f64}).doubts(), IsEmpty());
}

TEST(Tables, DoubtTwoSpellingsOfOneName) {
  const Node people = batch({texts("town", {"Bonn", "bonn"}), texts("y", {"yes", "Yes."})});
  EXPECT_THAT(table_of({people}, {.categorical = {"town"}}).doubts(),
              ElementsAre(HasSubstr("(\"town\"): the categories \"Bonn\" and \"bonn\""),
                          HasSubstr("(\"y\"): the classes \"Yes.\" and \"yes\"")));
  EXPECT_THAT(table_of({people}, {.classes = {"yes", "Yes."},
                                  .categorical = {"town"},
                                  .vocabularies = {{"Bonn", "bonn"}}})
                  .doubts(),
              IsEmpty());
}

TEST(Tables, DoubtALastColumnThatIsTheSameInEveryRow) {
  const auto rows = [](int last) {
    return batch({counting("digit", 0, 6), ints("pixel", {0, 0, 0, 0, 0, last})});
  };
  EXPECT_THAT(
      table_of({rows(0), rows(0)}).doubts(),
      ElementsAre(HasSubstr("(\"pixel\") was taken for the label, but it is \"0\" in all 12")));
  EXPECT_THAT(table_of({rows(0), rows(1)}).doubts(), IsEmpty());
  EXPECT_THAT(table_of({rows(0), rows(0)}, {.label = "pixel"}).doubts(), IsEmpty());
}

}  // namespace
}  // namespace stoker::test::c_data
