// What every view must pass on between a reader and the source beneath it.
#include <numeric>

#include "core/gather.hpp"
#include "dataset/internals.hpp"
#include "support/files.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

constexpr std::array<std::uint8_t, 3> kStored = {7, 8, 9};

// Its rows lie in place. Every tenth is bad.
class InPlace final : public RandomAccessSource {
 public:
  InPlace() : RandomAccessSource({{"data", DType::u8, {3}}}, 40) {}

  std::string describe() const override { return "in place"; }
  Storage storage() const override { return {1000, true}; }
  std::vector<std::string> column_names(std::size_t /*field*/) const override {
    return {"a", "b", "c"};
  }
  void locate(RowNumbers rows, Extents& out) const override {
    for (const std::size_t row : rows) out.push_back({nullptr, row, row + 1});
  }
  void read(RowNumbers rows, RowRefs out) const override {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      out[0].bytes[i] = reinterpret_cast<const std::byte*>(kStored.data());
      if (rows[i] % 10 == 0) out.fail(i, Fault::bad_row(DataError("bad")));
    }
  }
};

// One read of all of a data set.
struct Answer {
  explicit Answer(const Dataset& data)
      : rows(rows_below(data.size())), scratch(data.schema(), rows.size()) {
    for (std::size_t i = 0; i < data.schema().size(); ++i) {
      fields.push_back(
          {bytes[i].data(), scratch.columns().at(i, 0), scratch.columns().row_bytes(i)});
    }
    const auto reader = source_of(data)->open({});
    source_of(data)->locate(rows, located);
    const ReadContext context{files, spare, GoOnAfter::all};
    EXPECT_EQ(reader->read(rows, {fields, bad, context}), rows.size());
  }

  Rows rows;
  RowBuffer scratch;
  std::array<std::array<const std::byte*, kMaxRowsPerRead>, 2> bytes{};
  std::vector<FieldRefs> fields;
  Faults bad;
  Scratch spare;
  FileWatch files;
  Extents located;
};

class Contract : public testing::Test {
 protected:
  // Every view at once. The label is the row of `InPlace`.
  static Dataset through_every_view() {
    const Dataset rows = zip(make_dataset<InPlace>(), numbered(40).select({"label"}));
    const Dataset joined = concat({rows.slice(5, 40), rows.subset({30, 1, 2}), rows.slice(0, 0)});
    return joined.split(0.9, 1).first.split(0.9, 2).first.select({"label", "data"});
  }
};

TEST_F(Contract, ViewsPassOnBytesInPlaceBadRowsAndWhereRowsLie) {
  const Dataset data = through_every_view();
  const Answer answer(data);
  ASSERT_EQ(answer.located.size(), 31);
  for (std::size_t i = 0; i < answer.located.size(); ++i) {
    const std::size_t row = answer.located[i].begin;
    EXPECT_EQ(source_of(data)->origin(i), "in place, sample " + std::to_string(row));
    EXPECT_EQ(answer.bad.contains(i), row % 10 == 0);
    if (row % 10 == 0) continue;
    EXPECT_EQ(*reinterpret_cast<const std::int64_t*>(answer.bytes[0][i]), row);
    EXPECT_EQ(static_cast<const void*>(answer.bytes[1][i]), kStored.data());
  }
  EXPECT_FALSE(answer.bad.empty());
}

TEST_F(Contract, ViewsPassOnStoredSizeAndColumnNames) {
  const SourcePtr source = source_of(through_every_view());
  EXPECT_DOUBLE_EQ(source->storage().bytes, 3 * 1000);  // of whole files, once for each part
  EXPECT_TRUE(source->storage().cheap);
  EXPECT_THAT(source->column_names(0), testing::IsEmpty());
  EXPECT_THAT(source->column_names(1), testing::ElementsAre("a", "b", "c"));
}

TEST_F(Contract, AUsersSourceHasJustTheBadRowsThatFailAlone) {
  const Answer answer(numbered_source(9, [](std::int64_t row) {
    if (row % 4 == 1) throw std::runtime_error("no");
  }));
  EXPECT_THAT(answer.bad, testing::ElementsAre(testing::Key(1), testing::Key(5)));
  EXPECT_EQ(*reinterpret_cast<const std::int64_t*>(answer.bytes[1][8]), 8);
}

TEST_F(Contract, AStreamedLoaderDoesNotAskAFailingSourceAgain) {
  int reads = 0;
  Loader loader(numbered_source(9,
                                [&](std::int64_t /*row*/) {
                                  ++reads;
                                  throw std::runtime_error("timed out");
                                }),
                {.batch_size = 9, .threads = 0});
  EXPECT_THROW(static_cast<void>(loader.next()), std::runtime_error);
  EXPECT_LE(reads, 2);  // once for each half of the batch
}

TEST_F(Contract, FieldsThatAreLeftOutDoNotMeet) {
  const Dataset all = from_arrays({Array::own("data", std::vector<float>(4, 1), {2}),
                                   Array::own("label", Rows{5, 6}),
                                   Array::own("weight", std::vector<float>(2, 0.5F))});
  EXPECT_EQ(values_of(all.cast(DType::u8).slice(0, 2).select({"label"}), "label"), (Values{5, 6}));
}

TEST_F(Contract, AStreamThatFailsToOpenSpoilsTheRestOfAConcatenation) {
  struct Flaky final : SequentialSource {
    const Schema& schema() const override { return like.schema(); }
    std::unique_ptr<Reader> open() const override {
      throw DataError("try " + std::to_string(++tries));
    }
    Dataset like = numbered(1);
    mutable int tries = 0;
  };
  const Dataset data = concat({numbered(1), std::make_shared<Flaky>(), numbered(1)});
  Faults bad;
  Scratch scratch;
  read_packed(*source_of(data)->open({}), 0, 3, RowBuffer(data.schema(), 3).columns(), scratch,
              &bad);
  EXPECT_THAT(bad, testing::ElementsAre(testing::Key(1), testing::Key(2)));
  EXPECT_THAT([&] { bad[2].raise(2); }, fails_with<DataError>("try 1"));
}

// Nested, these would overflow the stack.
TEST_F(Contract, AViewAppliedInALoopDoesNotNest) {
  Dataset rows = numbered(4000);
  Dataset fields = numbered(2);
  for (int i = 0; i < 3000; ++i) {
    rows = rows.split(1 - 1 / static_cast<double>(rows.size()), i).first;
  }
  for (int i = 0; i < 30'000; ++i) fields = fields.reshape(i % 2 == 0 ? Shape{1, 3} : Shape{3});
  Loader loader(rows, {.batch_size = 1000, .order = Order::sequential, .threads = 1});
  const Batch batch = loader.next();
  EXPECT_THAT(elements<std::int64_t>(batch["label"]), testing::SizeIs(1000));
  EXPECT_EQ(values_of(fields), (Values{0, 1, 2, 10, 11, 12}));
}

TEST_F(Contract, TwoCastsBothRound) {
  const Dataset third = from_arrays({Array::own("data", std::vector{1.0F / 3})});
  EXPECT_EQ(values_of(third.cast(DType::bf16).reshape({1}).cast(DType::f32)), Values{0.333984375});
}

TEST_F(Contract, HeadersAreComparedWhereverTheFirstIs) {
  const Folder folder;
  const Dataset bare = open(folder.write("bare.csv", "1,2,0\n"));
  const Dataset one = open(folder.write("one.csv", "a,b,label\n1,2,0\n"));
  const Dataset other = open(folder.write("other.csv", "b,a,label\n2,1,0\n"));
  EXPECT_THAT([&] { return concat({bare, one, other}); }, fails_with<DataError>("one order"));
  EXPECT_THAT(
      [&] {
        return concat({one.select({"data"}), other.select({"data"})});
      },
      fails_with<DataError>("one order"));
}

TEST_F(Contract, ACastNamesTheLineOfAValue) {
  const Folder folder;
  const Dataset data = open(folder.write("t.csv", "a,label\n1,0\n\n300,1\n")).slice(1, 2);
  EXPECT_THAT([&] { values_of(data.cast(DType::u8)); }, fails_with<DataError>("t.csv\", line 4"));
}

}  // namespace
}  // namespace stoker::test
