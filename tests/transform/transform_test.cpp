#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "support/samples.hpp"
#include "transform/divisor.hpp"

namespace stoker::test {
namespace {

// Samples whose elements count from 1.
Dataset counting(const Shape& shape, std::int64_t samples = 1) {
  std::vector<std::int16_t> values(elements_of({"", DType::i16, shape}));
  std::iota(values.begin(), values.end(), std::int16_t{1});
  return from_arrays({Array::own("data", std::move(values), shape)}).subset(Rows(samples));
}

Batch transformed(const Dataset& data, const Transform& transform) {
  return Loader(data, {.batch_size = data.size(),
                       .order = Order::sequential,
                       .seed = 1,
                       .transforms = {transform}})
      .next();
}

std::vector<float> floats_from(const Dataset& data, Transform transform) {
  transform.dtype = DType::f32;
  const Batch batch = transformed(data, transform);
  return elements<float>(batch[transform.field]);
}

using Floats = std::vector<float>;

TEST(Transform, SubtractsThenScales) {
  const Dataset data = counting({2, 1, 2});
  EXPECT_EQ(floats_from(data, {.mean = {1}, .scale = {0.5}}), (Floats{0, 0.5, 1, 1.5}));
  EXPECT_EQ(floats_from(data, {.mean = {1, 3}, .scale = {2, 10}}), (Floats{0, 2, 0, 10}));
  EXPECT_EQ(floats_from(data, {.mean = {4, 3, 2, 1}}), (Floats{-3, -1, 1, 3}));
  EXPECT_EQ(floats_from(data, {.mean = {1, 2}, .stored_layout = Layout::hwc}),
            (Floats{0, 0, 2, 2}));
}

TEST(Transform, PicksTheDTypeThatItsArithmeticNeeds) {
  const auto dtype_after = [](const Dataset& data, const Transform& transform) {
    const Batch batch = transformed(data, transform);
    return batch["data"].dtype();
  };
  EXPECT_EQ(dtype_after(counting({2, 2}), {.flip = true}), DType::i16);
  EXPECT_EQ(dtype_after(counting({2}), {.scale = {2}}), DType::f32);
  EXPECT_EQ(dtype_after(counting({2}).cast(DType::f64), {.scale = {2}}), DType::f64);

  const Dataset large = from_arrays({Array::own("data", std::vector{16'777'217})});
  EXPECT_EQ(floats_from(large, {.mean = {16'777'216}}), Floats{1});
}

TEST(Transform, CropsTheCentreAndPadsWithStoredZeros) {
  EXPECT_EQ(floats_from(counting({4, 4}), {.crop = {.height = 2, .width = 2}}),
            (Floats{6, 7, 10, 11}));
  EXPECT_EQ(floats_from(counting({1, 2}), {.mean = {1}, .crop = {1, 4, 1}}),
            (Floats{-1, 0, 1, -1}));
}

TEST(Transform, ChangesTheLayout) {
  EXPECT_EQ(floats_from(counting({2, 1, 3}), {.layout = Layout::hwc}), (Floats{1, 4, 2, 5, 3, 6}));
  const Transform to_planes{.mean = {0, 1}, .layout = Layout::chw, .stored_layout = Layout::hwc};
  EXPECT_EQ(floats_from(counting({1, 3, 2}), to_planes), (Floats{1, 3, 5, 1, 3, 5}));
  const Batch batch = transformed(counting({1, 3, 2}), to_planes);
  EXPECT_EQ(batch["data"].shape(), (Shape{1, 2, 1, 3}));
}

// The windows were worked out by a separate program, and may never change.
TEST(Transform, RandomCropsAndFlipsArePinned) {
  Floats expected;
  for (const auto& [top, left, flip] : {std::array{7, 2, 1}, {6, 0, 0}, {8, 4, 0}, {4, 4, 1}}) {
    for (int i = 0; i < 3 * 32 * 32; ++i) {
      const int y = i / 32 % 32 + top - 4;
      const int x = (flip == 1 ? 31 - i % 32 : i % 32) + left - 4;
      const int stored = y < 0 || y > 31 || x < 0 || x > 31 ? 0 : i / 1024 * 1024 + y * 32 + x + 1;
      const int mean = i / 1024;
      expected.push_back(static_cast<float>(stored - mean) / 4);
    }
  }
  EXPECT_EQ(
      floats_from(
          counting({3, 32, 32}, 4),
          {.mean = {0, 1, 2}, .scale = {0.25}, .crop = {.pad = 4, .random = true}, .flip = true}),
      expected);
}

TEST(Transform, RandomCropsReachEveryWindow) {
  const Floats corners = floats_from(counting({3, 3}, 500), {.crop = {1, 1, 0, true}});
  EXPECT_EQ(std::set(corners.begin(), corners.end()).size(), 9);
}

TEST(Transform, OneHotMarksTheLabelAndNamesABadOne) {
  EXPECT_EQ(floats_from(numbered(3).subset({2, 0}), {.field = "label", .one_hot = 3}),
            (Floats{0, 0, 1, 1, 0, 0}));
  EXPECT_THAT([] { floats_from(numbered(4), {.field = "label", .one_hot = 3}); },
              fails_with<DataError>("sample 3", "0 to 2"));
}

TEST(Transform, ThatCannotWorkIsRefused) {
  const std::vector<std::pair<Transform, std::string>> cases = {
      {{.field = "pixels"}, "no field \"pixels\""},
      {{.scale = {0}}, "not zero"},
      {{.scale = {NAN}}, "finite"},
      {{.mean = {1e300}}, "finite"},
      {{.mean = {1, 2}}, "has 2 values"},
      {{.crop = {.height = 5}}, "does not fit"},
      {{.crop = {.pad = -1}}, "negative"},
      {{.one_hot = 4}, "one integer"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(
        [&] {
          return transformed(counting({3, 4, 4}), entry.first);
        },
        fails_with<OptionError>(entry.second));
  }
  EXPECT_THAT([] { return transformed(counting({16}), {.flip = true}); },
              fails_with<OptionError>("need a picture"));
  const Dataset channels_last = counting({8, 8, 3});
  EXPECT_THAT([&] { return transformed(channels_last, {.flip = true}); },
              fails_with<OptionError>("`stored_layout`"));
  EXPECT_THAT([&] { return standardize(channels_last); },
              fails_with<OptionError>("`stored_layout`"));
  EXPECT_EQ(standardize(channels_last, Layout::chw).mean.size(), 8);
  EXPECT_EQ(standardize(counting({6, 1, 1})).mean.size(), 6);  // a flat sample as a Datum
  EXPECT_THAT([] { return standardize(counting({6}).slice(0, 0)); },
              fails_with<DataError>("no samples"));
}

TEST(Standardize, MeasuresEachColumnOrChannel) {
  const Transform columns =
      standardize(from_arrays({Array::own("data", Values{1e9 + 1, 5, NAN, 1e9 + 5, 5, 2}, {3})}));
  EXPECT_EQ(columns.mean, (Values{1e9 + 3, 5, 2}));
  EXPECT_EQ(columns.scale, (Values{0.5, 1, 1}));
  EXPECT_EQ(standardize(counting({2, 1, 2})).mean, (Values{1.5, 3.5}));
  EXPECT_EQ(standardize(counting({2, 1, 2}), Layout::hwc).mean, (Values{2, 3}));
}

TEST(Divisor, AgreesWithDivision) {
  for (const std::uint32_t by : {1U, 2U, 3U, 7U, 784U, 65'537U, (1U << 28) - 1, 1U << 28}) {
    for (const std::uint32_t number : {0U, by - 1, by, 7 * by - 1, 7 * by, (1U << 31) - 1}) {
      EXPECT_EQ(Divisor(by).divide(number), number / by);
    }
  }
}

}  // namespace
}  // namespace stoker::test
