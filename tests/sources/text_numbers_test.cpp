#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "core/elements.hpp"
#include "sources/text/numbers.hpp"
#include "sources/text/parse/plain_cells.hpp"
#include "support/samples.hpp"
#include "support/simd_targets.hpp"

namespace stoker::test {
namespace {

template <class T>
std::optional<T> parsed(std::string_view cell) {
  T value{};
  if (!parse_element(cell, '.', dtype_of<T>(), reinterpret_cast<std::byte*>(&value))) return {};
  return value;
}

TEST(TextNumbers, IntegersStayExactHoweverTheyAreWritten) {
  EXPECT_EQ(parsed<std::int64_t>("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(parsed<std::uint64_t>("18446744073709551615"), UINT64_MAX);
  EXPECT_EQ(parsed<std::int64_t>("9.007199254740993000e+15"), 9'007'199'254'740'993);
  EXPECT_EQ(parsed<std::uint8_t>("2550e-1"), 255);
  for (const char* cell : {"9223372036854775808", "1.0000000000000000001", "1e-400", "nan"}) {
    EXPECT_EQ(parsed<std::int64_t>(cell), std::nullopt) << cell;
  }
}

TEST(TextNumbers, OnlyWholeNumbersAreNumbers) {
  for (const char* cell : {"", "-", ".", "1e", "--1", "+-1", "0x10", "1 2", "1.2.3", "12%", "e5"}) {
    EXPECT_EQ(parsed<float>(cell), std::nullopt) << cell;
  }
  EXPECT_EQ(parsed<float>("-inf"), -HUGE_VALF);
  EXPECT_EQ(parsed<float>(".5"), 0.5F);
}

// Rounding through a double goes wrong next to the points halfway between floats.
TEST(TextNumbers, FloatsRoundAsTheCLibraryRoundsThem) {
  std::mt19937 random(1);
  std::size_t short_cuts = 0;
  for (int i = 0; i < 60'000; ++i) {
    const float low =
        std::ldexp(static_cast<float>(random()), static_cast<int>(random() % 99) - 80);
    const long double high = std::nextafter(low, HUGE_VALF);
    const long double value = i % 2 == 0 ? -high : (low + high) / 2;
    std::array<char, 80> text;
    std::snprintf(text.data(), text.size(), i % 3 == 0 ? "%.*Lg," : "%.*Le,", i % 21, value);
    const std::string_view cell(text.data());

    const float expected = std::strtof(text.data(), nullptr);
    ASSERT_EQ(parsed<float>(cell.substr(0, cell.size() - 1)), expected) << cell;
    float fast = expected;
    short_cuts +=
        parse_plain_cells(cell, {}, DType::f32, 1, reinterpret_cast<std::byte*>(&fast)).cells;
    ASSERT_EQ(fast, expected) << cell;
  }
  EXPECT_GT(short_cuts, 40'000);
}

TEST(TextNumbers, ShortCutsAgreeWithTheLongWayOnEverySimdTarget) {
  const std::vector<std::string> odd = {"",   "256",   "1000", "-1",   "1.5", "x", " 7",
                                        "7 ", "1e+01", "007",  "\xb0", "/",   ":", "1e+1"};
  for_each_simd_target([&] {
    std::mt19937 random(2);
    for (int round = 0; round < 400; ++round) {
      std::vector<std::string> cells(1 + random() % (round % 10 == 0 ? 2500 : 120));
      for (std::string& cell : cells) cell = std::to_string(random() % 256 >> random() % 8);
      const std::size_t spoiled = random() % (2 * cells.size());
      if (spoiled < cells.size()) cells[spoiled] = odd[random() % odd.size()];
      std::string text;
      for (const std::string& cell : cells) text += cell + ',';

      const DType dtype = std::array{DType::u8, DType::f32, DType::f64, DType::i16}[round % 4];
      const std::size_t most = random() % (cells.size() + 20);
      std::vector<std::byte> fast(most * size_of(dtype));
      const CellsTaken taken = parse_plain_cells(text, {}, dtype, most, fast.data());
      ASSERT_GE(taken.cells, std::min({most, spoiled, cells.size()}));
      ASSERT_LE(taken.cells, most);

      CellCutter cutter(text, Syntax{});
      for (std::size_t i = 0; i < taken.cells; ++i) {
        std::array<std::byte, 8> slow;
        ASSERT_TRUE(parse_element(cutter.next().text, '.', dtype, slow.data())) << cells[i];
        ASSERT_EQ(load_as_double(&fast[i * size_of(dtype)], dtype),
                  load_as_double(slow.data(), dtype));
      }
      ASSERT_EQ(taken.bytes, text.size() - cutter.rest().size());
    }
  });
}

TEST(TextNumbers, LineEndsAreFoundOnEverySimdTarget) {
  for_each_simd_target([] {
    for (std::size_t at = 0; at < 300; ++at) {
      std::string text(300, '\xff');
      text[at] = "\n\r\""[at % 3];
      ASSERT_EQ(find_line_end_or_quote(text, at / 2), at);
      ASSERT_EQ(find_line_end_or_quote(text, at + 1), text.size());
    }
  });
}

}  // namespace
}  // namespace stoker::test
