#include "backends/cpu/assemble.hpp"
#include "support/samples.hpp"
#include "support/simd_targets.hpp"
#include "support/transform_cases.hpp"
#include "transform/field_transform.hpp"

namespace stoker::test {
namespace {

TEST(Simd, EveryTargetAgreesWithTheScalarLoops) {
  constexpr std::size_t kRows = 24;
  int compared = 0;
  for (const TransformCase& entry : transform_cases()) {
    const FieldTransform transform(entry.stored, {.transform = entry.transform});
    const Recipe recipe = transform.recipe(transform.table().data());
    if (recipe.kind == Recipe::Kind::copy) continue;

    // Each row is an allocation of its own, at an odd address, so that a sanitizer sees strays.
    const std::string bits =
        delivered_bytes(random_bits(entry.stored, kRows).select({"data"}), {.batch_size = kRows});
    std::vector<std::vector<char>> rows;
    std::vector<const std::byte*> stored;
    for (std::size_t i = 0; i < kRows; ++i) {
      const char* start = &bits[i * recipe.in_bytes];
      rows.emplace_back(start, start + recipe.in_bytes + 1);
      stored.push_back(reinterpret_cast<const std::byte*>(&rows.back()[1]));
    }

    std::vector<std::byte> expected(kRows * recipe.out_bytes);
    assemble_with_scalars(recipe, {stored, 7, 100, expected.data()});
    for_each_simd_target([&] {
      std::vector<std::byte> found(expected.size(), std::byte{0x55});
      if (!assemble_with_simd(recipe, {stored, 7, 100, found.data()})) return;
      ++compared;
      EXPECT_TRUE(found == expected) << entry.name();
    });
  }
  EXPECT_GT(compared, 70);
}

TEST(Simd, TakesCropsOfEveryLayoutWhetherOrNotTheyConvert) {
  for (const Layout from : {Layout::chw, Layout::hwc}) {
    for (const Layout to : {Layout::chw, Layout::hwc}) {
      for (const DType out : {DType::u8, DType::f16, DType::f32}) {
        const FieldTransform transform(
            {"data", DType::u8, from == Layout::chw ? Shape{3, 32, 32} : Shape{32, 32, 3}},
            {.transform = {.dtype = out, .flip = true, .layout = to, .stored_layout = from}});
        const Recipe recipe = transform.recipe(transform.table().data());
        const std::vector<std::byte> picture(recipe.in_bytes);
        const std::byte* stored = picture.data();
        std::vector<std::byte> found(recipe.out_bytes);
        EXPECT_TRUE(assemble_with_simd(recipe, {{&stored, 1}, 7, 100, found.data()}));
      }
    }
  }
}

}  // namespace
}  // namespace stoker::test
