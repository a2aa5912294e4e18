#include "core/elements.hpp"

#include <cmath>
#include <limits>

#include "support/samples.hpp"

namespace stoker::test {
namespace {

// From the definition of a binary float.
double value_of_bits(int bits, int fraction_bits, int bias) {
  const int exponent = bits >> fraction_bits;
  const int fraction = bits % (1 << fraction_bits);
  return std::ldexp(exponent == 0 ? fraction : fraction + (1 << fraction_bits),
                    std::max(exponent, 1) - bias - fraction_bits);
}

template <class Half>
void check_every_value(int fraction_bits, int bias, int infinity) {
  for (int bits = 0; bits < infinity; ++bits) {
    const double value = value_of_bits(bits, fraction_bits, bias);
    const double halfway = (value + value_of_bits(bits + 1, fraction_bits, bias)) / 2;
    ASSERT_EQ(widen<double>(Half{static_cast<std::uint16_t>(bits)}), value);
    ASSERT_EQ(narrow<Half>(static_cast<float>(-value)).bits, bits | 0x8000);
    ASSERT_EQ(narrow<Half>(halfway).bits, bits + bits % 2);
    ASSERT_EQ(narrow<Half>(std::nextafter(halfway, 0.0)).bits, bits);
    ASSERT_EQ(narrow<Half>(std::nextafter(halfway, HUGE_VAL)).bits, bits + 1);
  }
  EXPECT_EQ(narrow<Half>(HUGE_VALF).bits, infinity);
  EXPECT_TRUE(std::isnan(widen<float>(narrow<Half>(NAN))));
}

TEST(Elements, HalvesRoundToNearestEven) { check_every_value<Float16>(10, 15, 0x7c00); }

TEST(Elements, BFloatsRoundToNearestEven) { check_every_value<BFloat16>(7, 127, 0x7f80); }

TEST(Elements, IntegersRoundToEvenAndSaturate) {
  EXPECT_EQ(narrow<std::uint8_t>(2.5F), 2);
  EXPECT_EQ(narrow<std::uint8_t>(3.5F), 4);
  EXPECT_EQ(narrow<std::uint8_t>(-7.0F), 0);
  EXPECT_EQ(narrow<std::uint8_t>(300.0F), 255);
  EXPECT_EQ(narrow<std::int16_t>(NAN), 0);
  EXPECT_EQ(narrow<std::int64_t>(1e30), std::numeric_limits<std::int64_t>::max());
  EXPECT_EQ(narrow<std::int64_t>(-1e30), std::numeric_limits<std::int64_t>::min());
}

}  // namespace
}  // namespace stoker::test
