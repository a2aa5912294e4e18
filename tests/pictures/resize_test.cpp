#include <cmath>
#include <numeric>
#include <random>

#include "image/resample.hpp"
#include "support/pictures.hpp"
#include "support/simd_targets.hpp"

namespace stoker::test {
namespace {

// One axis as Pillow describes it, over every stored pixel.
std::vector<int> naive_resize(const std::vector<int>& line, int size, Filter filter) {
  const double scale = static_cast<double>(line.size()) / size;
  const auto curve = [&](double x) {
    if (filter == Filter::bilinear) return std::max(1 - x, 0.0);
    return x < 1   ? 1.5 * x * x * x - 2.5 * x * x + 1
           : x < 2 ? -0.5 * x * x * x + 2.5 * x * x - 4 * x + 2
                   : 0;
  };
  std::vector<int> out;
  for (double nearest = scale / 2; std::ssize(out) < size; nearest += scale) {
    const double centre = (static_cast<double>(out.size()) + 0.5) * scale;
    Values weights;
    for (double x = 0.5; weights.size() < line.size(); ++x) {
      weights.push_back(curve(std::abs(x - centre) / std::max(scale, 1.0)));
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    std::int64_t sum = 1 << 21;
    for (std::size_t x = 0; x < line.size(); ++x) {
      sum += std::llround(weights[x] / total * (1 << 22)) * line[x];
    }
    out.push_back(filter == Filter::nearest ? line[static_cast<std::size_t>(nearest)]
                                            : std::clamp(static_cast<int>(sum >> 22), 0, 255));
  }
  return out;
}

std::vector<std::uint8_t> naive_cut(const TestPicture& picture, const Cut& cut) {
  std::vector<std::uint8_t> out;
  for (int channel = 0; channel < picture.channels; ++channel) {
    std::vector<std::vector<int>> columns(cut.sides.width);
    for (int y = cut.part.top; y < cut.part.bottom(); ++y) {
      std::vector<int> line(cut.part.width);
      for (int x = cut.part.left; int& value : line) value = picture.at(channel, y, x++);
      for (int x = 0; const int value : naive_resize(line, cut.sides.width, cut.filter)) {
        columns[x++].push_back(value);
      }
    }
    for (std::vector<int>& column : columns) {
      column = naive_resize(column, cut.sides.height, cut.filter);
    }
    for (int y = cut.window.top; y < cut.window.bottom(); ++y) {
      for (int x = cut.window.left; x < cut.window.right(); ++x) {
        const bool inside = std::min(x, y) >= 0 && y < cut.sides.height && x < cut.sides.width;
        out.push_back(static_cast<std::uint8_t>(inside ? columns[x][y] : 0));
      }
    }
  }
  return out;
}

TEST(Resample, IsPillowsRecipeForAnyPartWindowAndLayoutOnEveryInstructionSet) {
  std::mt19937 random(1);
  const auto between = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  Scratch scratch;
  for (int round = 0; round < 300; ++round) {
    const Sides stored{between(1, 60), between(1, 90)};
    TestPicture picture = TestPicture::noise(between(1, 6), stored.height, stored.width, round);
    const auto channels = static_cast<int>(picture.channels);
    Cut cut{{0, 0, between(1, stored.height), between(1, stored.width)},
            {between(1, 50), between(1, 70)},
            {},
            static_cast<Filter>(round % 3)};
    cut.part.top = between(0, stored.height - cut.part.height);
    cut.part.left = between(0, stored.width - cut.part.width);
    cut.window = round % 2 == 0
                     ? Box::all_of(cut.sides)
                     : Box{between(-9, 20), between(-9, 20), between(1, 40), between(1, 40)};
    const std::vector<std::uint8_t> expected = naive_cut(picture, cut);

    // Only what is said to be needed is there.
    Scratch::Frame memory(scratch);
    const Raster planes = Raster::planar(reinterpret_cast<std::byte*>(picture.planes.data()),
                                         Box::all_of(stored), channels, 1);
    const Raster needed = Raster::interleaved(cut.needed(), channels, 1, memory);
    copy_pixels(planes, needed);
    for_each_simd_target([&] {
      for (const Raster& in : {planes, needed}) {
        std::vector<std::uint8_t> found(expected.size(), 1);
        resample(in, cut, reinterpret_cast<std::byte*>(found.data()), scratch);
        ASSERT_EQ(found, expected) << "round " << round;
      }
    });
  }
}

// As torchvision draws it.
Box reference_part(Sides sides, const Resizing& resizing, std::mt19937& random) {
  for (int attempt = 0; attempt < 10; ++attempt) {
    const double area =
        sides.height * sides.width *
        std::uniform_real_distribution(resizing.least_area, resizing.most_area)(random);
    const double ratio = std::exp(std::uniform_real_distribution(
        std::log(resizing.least_ratio), std::log(resizing.most_ratio))(random));
    const auto width = static_cast<int>(std::lrint(std::sqrt(area * ratio)));
    const auto height = static_cast<int>(std::lrint(std::sqrt(area / ratio)));
    if (width > sides.width || height > sides.height) continue;
    return {std::uniform_int_distribution(0, sides.height - height)(random),
            std::uniform_int_distribution(0, sides.width - width)(random), height, width};
  }
  const auto width = static_cast<int>(std::lrint(sides.height * resizing.most_ratio));
  return {0, (sides.width - width) / 2, sides.height, width};
}

// Kolmogorov and Smirnov's statistic for two samples of one size.
double greatest_gap(Values a, Values b) {
  std::ranges::sort(a);
  std::ranges::sort(b);
  double gap = 0;
  for (const double value : a) {
    const auto below = [&](const Values& all) {
      return std::ranges::upper_bound(all, value) - all.begin();
    };
    gap = std::max(gap, static_cast<double>(std::abs(below(a) - below(b))));
  }
  return gap / static_cast<double>(a.size());
}

TEST(RandomParts, HaveTorchvisionsDistribution) {
  constexpr int kCount = 40'000;
  const double critical = 2.2 * std::sqrt(2.0 / kCount);  // passed by chance once in 8,000
  const Resizing resizing{{224, 224}, 0, Filter::bilinear, true, 0.08, 1, 0.75, 4.0 / 3};
  std::mt19937 random(1);
  // The last is so wide that most draws fall back to the centre.
  for (const Sides sides : {Sides{375, 500}, Sides{9, 10}, Sides{50, 700}}) {
    std::array<Values, 6> ours;
    std::array<Values, 6> theirs;
    const auto note = [](std::array<Values, 6>& all, Box box) {
      const std::array<double, 6> figures{1.0 * box.top,
                                          1.0 * box.left,
                                          1.0 * box.height,
                                          1.0 * box.width,
                                          1.0 * box.height * box.width,
                                          1.0 * box.width / box.height};
      for (std::size_t i = 0; i < all.size(); ++i) all[i].push_back(figures[i]);
    };
    for (int i = 0; i < kCount; ++i) {
      note(ours, resizing.part_of(sides, draw(7, i)));
      note(theirs, reference_part(sides, resizing, random));
    }
    for (std::size_t i = 0; i < ours.size(); ++i) {
      EXPECT_LT(greatest_gap(ours[i], theirs[i]), critical) << sides.width << ", figure " << i;
    }
  }
}

TEST(Resize, GivesTheSameBytesInEveryPlacement) {
  for (const auto& [field, transform] : resize_cases()) {
    const Dataset data = random_bits(field, 9);
    LoaderOptions options{.batch_size = 4, .transforms = {transform}, .threads = 0};
    const std::string expected = delivered_bytes(data, options);
    options.threads = 3;
    EXPECT_EQ(delivered_bytes(data, options), expected);
    options.placement = Placement::resident;
    EXPECT_EQ(delivered_bytes(data, options), expected);
  }
}

TEST(Resize, OfSixteenBitsIsThatOfEightWithMorePrecision) {
  const Dataset bytes = random_bits({"data", DType::u8, {2, 19, 23}}, 3);
  const Resize size{.height = 7, .width = 40};
  const Values narrow = values_of(bytes.resize(size));
  EXPECT_EQ(values_of(bytes.cast(DType::u16).resize(size)), narrow);
  const Dataset white =
      from_arrays({Array::own("data", std::vector<std::uint16_t>(12, 65'535), {3, 4})});
  EXPECT_THAT(values_of(white.resize({.height = 5, .width = 2, .filter = Filter::bicubic})),
              testing::Each(65'535));
}

TEST(Resize, ToTheShapeOfAnLmdbShrinksTheHeightFirst) {
  const auto resized = [](TestPicture picture, Sides sides) {
    const Box all{0, 0, static_cast<int>(picture.height), static_cast<int>(picture.width)};
    picture.planes = naive_cut(picture, {all, sides, Box::all_of(sides), Filter::bilinear});
    return TestPicture{picture.channels, sides.height, sides.width, picture.planes};
  };
  const Folder folder;
  const TestPicture stored = TestPicture::noise(3, 37, 45, 1);
  write_lmdb(as_class_folders(folder, "pictures", {stored, stored}), folder / "lmdb");
  for (const Sides sides : {Sides{11, 13}, {11, 60}, {37, 45}, {50, 13}, {50, 60}}) {
    const TestPicture between = resized(stored, {std::min(sides.height, 37), 45});
    Loader loader(open_lmdb(folder / "lmdb", {.shape = {3, sides.height, sides.width}}),
                  {.batch_size = 1});
    const Batch batch = loader.next();
    EXPECT_EQ(elements<std::uint8_t>(batch["data"]), resized(between, sides).planes)
        << sides.height << "x" << sides.width;
  }
}

TEST(Resize, RefusesWhatItCannotDo) {
  const Dataset data = random_bits({"data", DType::u8, {3, 90, 8}}, 2);
  const auto loading = [&](const Resize& resize) {
    return [&data, resize] {
      return Loader(data, {.batch_size = 1, .transforms = {{.resize = resize}}});
    };
  };
  EXPECT_THAT(loading({.height = 4}), fails_with<OptionError>("a height and a width"));
  EXPECT_THAT(loading({.height = 4, .width = 4, .short_side = 4}),
              fails_with<OptionError>("or a short side"));
  EXPECT_THAT(loading({.short_side = 4, .random = true}), fails_with<OptionError>("random part"));
  EXPECT_THAT(loading({.height = 4, .width = 4, .area = {0.5, 0.1}}),
              fails_with<OptionError>("the least first"));
  EXPECT_THAT(loading({.height = 4, .width = 4, .area = {0.5, 1}}),
              fails_with<OptionError>("Set `random`"));
  EXPECT_THAT(loading({.height = 2, .width = 2}),
              fails_with<OptionError>("40 times", "Dataset::resize"));
  EXPECT_THAT([&] { return data.cast(DType::f32).resize({.short_side = 4}); },
              fails_with<OptionError>("u8 or u16", "nearest"));
  EXPECT_THAT([&] { return data.resize({.height = 4, .width = 4, .random = true}); },
              fails_with<OptionError>("not random"));
  EXPECT_THAT(
      [&] {
        return data.reshape({24, 30, 3}).resize({.short_side = 4});
      },
      fails_with<OptionError>("channels last"));
}

}  // namespace
}  // namespace stoker::test
