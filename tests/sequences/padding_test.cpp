#include "core/machine.hpp"
#include "support/sequences.hpp"
#include "support/simd_targets.hpp"

namespace stoker::test {
namespace {

using testing::ElementsAre;

Batch all_padded(const Dataset& data, const Transform& transform) {
  return Loader(data,
                {.batch_size = data.size(), .order = Order::sequential, .transforms = {transform}})
      .next();
}

TEST(Padding, IsToTheLongestByDefault) {
  const Batch batch = all_padded(ragged(counting({2, 0, 3})), {});
  EXPECT_EQ(batch["data"].shape(), (Shape{3, 3}));
  EXPECT_THAT(elements<std::uint16_t>(batch["data"]), ElementsAre(1, 2, 0, 0, 0, 0, 201, 202, 203));
  EXPECT_THAT(elements<std::int32_t>(batch["data_length"]), ElementsAre(2, 0, 3));
}

TEST(Padding, HasItsValueAsDelivered) {
  const Dataset data = ragged(counting({1, 3}));
  const Batch wide =
      all_padded(data, {.dtype = DType::i64, .padding = {.multiple = 4, .value = -100}});
  EXPECT_THAT(elements<std::int64_t>(wide["data"]),
              ElementsAre(1, -100, -100, -100, 101, 102, 103, -100));
  const Batch scaled =
      all_padded(ragged<float>({{1, 2}, {3, 4, 5, 6}}, {2}), {.mean = {1, 2}, .scale = {2}});
  EXPECT_EQ(scaled["data"].shape(), (Shape{2, 2, 2}));
  EXPECT_THAT(elements<float>(scaled["data"]), ElementsAre(0, 0, 0, 0, 4, 4, 8, 8));
}

TEST(Padding, NoneGivesOffsets) {
  const Batch batch =
      all_padded(ragged(counting({2, 0, 9})),
                 {.output = "ids", .padding = {.truncate = true, .none = true, .max_length = 3}});
  EXPECT_EQ(batch.size(), 3);
  EXPECT_EQ(batch["ids"].shape(), Shape{5});
  EXPECT_THAT(elements<std::uint16_t>(batch["ids"]), ElementsAre(1, 2, 201, 202, 203));
  EXPECT_THAT(elements<std::int32_t>(batch["ids_offsets"]), ElementsAre(0, 2, 2, 5));
}

TEST(Padding, CutsOnlyIfTold) {
  const Dataset data = ragged(counting({1, 3}));
  EXPECT_THAT([&] { return all_padded(data, {.padding = {.length = 2}}); },
              fails_with<RowError>("sample 1", "length 3", "truncate"));
  const Batch batch = all_padded(data, {.padding = {.length = 2, .truncate = true}});
  EXPECT_THAT(elements<std::uint16_t>(batch["data"]), ElementsAre(1, 0, 101, 102));
  EXPECT_THAT(elements<std::int32_t>(batch["data_length"]), ElementsAre(1, 2));
}

TEST(Padding, OfSeveralFieldsAndViewsIsApart) {
  const Dataset data = zip(ragged(counting({1, 3})), ragged<float>({{7, 8}, {}}));
  for (const Placement placement : {Placement::streamed, Placement::resident}) {
    Loader loader(data, {.batch_size = 2,
                         .order = Order::sequential,
                         .transforms = {{.padding = {.length = 1, .truncate = true}},
                                        {.output = "all", .padding = {.none = true}}},
                         .placement = placement});
    const Batch batch = loader.next();
    EXPECT_THAT(elements<std::uint16_t>(batch["data"]), ElementsAre(1, 101));
    EXPECT_THAT(elements<std::uint16_t>(batch["all"]), ElementsAre(1, 101, 102, 103));
    EXPECT_THAT(elements<float>(batch["label"]), ElementsAre(7, 8, 0, 0));
  }
}

TEST(Padding, RefusesOptionsThatCannotHold) {
  const auto padding = [](const Transform& transform) {
    return [=] { return all_padded(ragged(counting({1})), transform); };
  };
  EXPECT_THAT(padding({.padding = {.value = -1}}),
              fails_with<OptionError>("u16 cannot hold", "dtype"));
  EXPECT_THAT(padding({.padding = {.multiple = 0}}), fails_with<OptionError>("multiple"));
  EXPECT_THAT(padding({.padding = {.truncate = true}}), fails_with<OptionError>("no length"));
  EXPECT_THAT(padding({.padding = {.multiple = 2, .none = true}}),
              fails_with<OptionError>("contradicts"));
  EXPECT_THAT(padding({.padding = {.value = 1, .none = true}}),
              fails_with<OptionError>("value", "contradicts"));
  EXPECT_THAT(padding({.padding = {.length = 2, .none = true}}),
              fails_with<OptionError>("max_length"));
  EXPECT_THAT(padding({.padding = {.multiple = 4, .max_length = 10}}),
              fails_with<OptionError>("no multiple of 4", "12"));
  EXPECT_THAT(padding({.padding = {.length = 2, .max_length = 2}}),
              fails_with<OptionError>("Set one"));
  EXPECT_THAT(padding({.padding = {.length = 1 << 30}}), fails_with<OptionError>("over the limit"));
  EXPECT_THAT(padding({.flip = true}), fails_with<OptionError>("is a sequence"));
  EXPECT_THAT([] { return all_padded(numbered(1), {.padding = {.length = 4}}); },
              fails_with<OptionError>("is for a sequence"));
}

// Fixed rows of one item go through other loops, which have tests of their own.
TEST(Padding, ConvertsItemsAsRowsAre) {
  for (auto [name, data, transform] : padding_cases()) {
    transform.padding = {.none = true};
    const Batch batch = all_padded(data, transform);
    transform.padding = {};
    const Batch items =
        all_padded(data.windows({1}).reshape(
                       Shape(data.schema()[0].shape.begin() + 1, data.schema()[0].shape.end())),
                   transform);
    EXPECT_TRUE(std::ranges::equal(batch["data"].bytes(), items["data"].bytes())) << name;
  }
}

template <class In, class Out>
void expect_widened() {
  std::vector<In> values;
  for (int i = 0; i < 203; ++i) {
    const auto step = static_cast<In>(i / 2);
    values.push_back(static_cast<In>(i % 2 == 0 ? std::numeric_limits<In>::max() - step
                                                : std::numeric_limits<In>::min() + step));
  }
  const Batch batch =
      all_padded(from_arrays({Array::own("data", values, {203})}), {.dtype = dtype_of<Out>()});
  EXPECT_EQ(elements<Out>(batch["data"]), std::vector<Out>(values.begin(), values.end()));
}

TEST(Widening, KeepsEveryValueInEveryInstructionSet) {
  for_each_simd_target([] {
    expect_widened<std::uint8_t, std::int32_t>();
    expect_widened<std::uint8_t, std::int64_t>();
    expect_widened<std::int8_t, std::int32_t>();
    expect_widened<std::int8_t, std::int64_t>();
    expect_widened<std::uint16_t, std::uint32_t>();
    expect_widened<std::uint16_t, std::int64_t>();
    expect_widened<std::int16_t, std::int32_t>();
    expect_widened<std::int16_t, std::int64_t>();
    expect_widened<std::uint32_t, std::int64_t>();
    expect_widened<std::int32_t, std::int64_t>();
  });
}

TEST(Padding, OfLargeBatchesIsSharedWithTheCaller) {
  Rows lengths;
  for (int row = 0; row < 600; ++row) lengths.push_back(row * 37 % 900);
  const Dataset sequences = ragged(counting(lengths));
  for (const Dataset& data : {sequences, sequences.windows({.length = 512, .shift = 1})}) {
    LoaderOptions options{.batch_size = 32, .transforms = {{.dtype = DType::i64}}};
    EXPECT_EQ(Loader(data, options).plan().threads, std::min(usable_cores() - 1, 3));
    const std::string shared = delivered_bytes(data, options);
    options.threads = 0;
    EXPECT_TRUE(shared == delivered_bytes(data, options));
  }
}

TEST(Padding, GoesBesideResizedPictures) {
  const Dataset pictures = random_bits({"data", DType::u8, {1, 4, 4}}, 2).select({"data"});
  const Dataset data = zip(pictures, ragged(counting({1, 2}))).resize({.height = 2, .width = 2});
  const Batch batch = all_padded(data, {.flip = true});
  EXPECT_EQ(batch["data"].shape(), (Shape{2, 1, 2, 2}));
  EXPECT_THAT(elements<std::uint16_t>(batch["label"]), ElementsAre(1, 0, 101, 102));
}

class OneLongSequence : public testing::Test {
 protected:
  Dataset data_ =
      samples_by({{"data", DType::u8, {kVariable}}}, 3, [](std::int64_t row, Sample& out) {
        out.set<std::uint8_t>("data", {row == 1 ? 5'000'000 : 2}).back() = 7;
      });
};

TEST_F(OneLongSequence, MakesTheRingGrowAndKeptBatchesStay) {
  Loader loader(data_, {.batch_size = 1, .order = Order::sequential, .threads = 0});
  const std::size_t before = loader.plan().device_bytes;
  const Batch first = loader.next();
  const Batch second = loader.next();
  EXPECT_EQ(second["data"].data<std::uint8_t>()[4'999'999], 7);
  EXPECT_THAT(elements<std::uint8_t>(first["data"]), ElementsAre(0, 7));
  EXPECT_GT(loader.plan().device_bytes, before + 5'000'000);
}

TEST_F(OneLongSequence, SpoilsOnlyItsBatchPastALimit) {
  Loader loader(data_, {.batch_size = 1, .order = Order::sequential, .memory = {.bytes = 1 << 20}});
  EXPECT_EQ(loader.next().size(), 1);
  EXPECT_THAT([&] { return loader.next(); }, fails_with<DeviceError>("memory", "max_length"));
  loader.seek({0, 2});
  EXPECT_EQ(loader.next().size(), 1);
  EXPECT_LE(loader.plan().device_bytes, 1 << 20);
}

TEST_F(OneLongSequence, WithABoundIsRefusedAtOnceByALimit) {
  for (const Padding& padding :
       {Padding{.max_length = 5'000'000}, Padding{.none = true, .max_length = 5'000'000}}) {
    LoaderOptions options{
        .batch_size = 1, .transforms = {{.padding = padding}}, .memory = {.bytes = 1 << 20}};
    EXPECT_THAT([&] { Loader(data_, options); }, fails_with<OptionError>("memory", "length"));
    options.memory.bytes = 31'000'000;
    Loader loader(data_, options);
    const std::size_t planned = loader.plan().device_bytes;
    for (int step = 0; step < 9; ++step) EXPECT_EQ(loader.next().size(), 1);
    EXPECT_EQ(loader.plan().device_bytes, planned);
  }
}

TEST(Padding, GivesBackWhatShorterBatchesTookOfALimit) {
  Loader loader(
      ever_longer(),
      {.batch_size = 1, .order = Order::sequential, .memory = {.bytes = 1 << 20}, .threads = 0});
  for (std::int64_t row = 0; row < 30; ++row) {
    const Batch batch = loader.next();
    EXPECT_EQ(batch["data"].data<std::uint8_t>()[5000 * row], 7);
  }
  EXPECT_LE(loader.plan().device_bytes, 1 << 20);
}

TEST(GroupByLength, SortsEachGroupAndIsInTheState) {
  const Dataset data = ragged(counting({1, 5, 2, 5, 9, 3, 4}));
  Loader loader(data, {.batch_size = 3, .order = Order::sequential, .group_by_length = 4});
  const std::string state = loader.save_state();
  EXPECT_THAT(loader.next().rows(), ElementsAre(1, 3, 2));
  EXPECT_THAT(loader.next().rows(), ElementsAre(0, 4, 6));
  EXPECT_THAT([&] { Loader(data, {.batch_size = 8, .group_by_length = 1}); },
              fails_with<OptionError>("within a batch", "400"));
  EXPECT_THAT(state, testing::HasSubstr(" group_by_length=4 "));
  Loader plain(data, {.batch_size = 7, .order = Order::sequential});
  EXPECT_THAT([&] { plain.load_state(state); }, fails_with<DataError>("group_by_length"));
  EXPECT_THAT([] { Loader(numbered(4), {.batch_size = 1, .group_by_length = 2}); },
              fails_with<OptionError>("goes by a sequence"));
}

TEST(GroupByLength, GoesByDataOrElseTheFirstSequence) {
  const Dataset fixed = numbered(4).select({"data"});
  const Dataset ids = ragged(counting({1, 5, 2, 3})).rename("data", "input_ids");
  const Dataset other = ragged(counting({4, 1, 2, 3}));
  const auto grouped = [](const Dataset& data, Placement placement = Placement::automatic) {
    const LoaderOptions options{
        .batch_size = 4, .order = Order::sequential, .placement = placement, .group_by_length = 8};
    return Loader(data, options).next().rows();
  };
  const Dataset without_data =
      zip(zip(fixed.rename("data", "id"), ids), other.rename("data", "labels"));
  for (const Placement placement : {Placement::streamed, Placement::resident}) {
    EXPECT_THAT(grouped(without_data, placement), ElementsAre(1, 3, 2, 0));
    EXPECT_THAT(grouped(zip(ids, other), placement), ElementsAre(0, 3, 2, 1));
  }
  EXPECT_THAT([&] { return grouped(zip(fixed, ids)); }, fails_with<OptionError>("named \"data\""));
  EXPECT_THAT([&] { return grouped(fixed.rename("data", "id")); },
              fails_with<OptionError>("group_by_length", "have none"));
}

}  // namespace
}  // namespace stoker::test
