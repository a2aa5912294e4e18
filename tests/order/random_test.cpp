#include <cmath>
#include <numbers>
#include <random>

#include "support/samples.hpp"

namespace stoker::test {
namespace {

static_assert(std::uniform_random_bit_generator<Random>);

// SplitMix64's published outputs for the seed 1234567.
TEST(Random, IsSplitMix64) {
  Random random(1234567);
  EXPECT_EQ(random(), 6457827717110365317U);
  EXPECT_EQ(random.uniform(), static_cast<double>(3203168211198807973U >> 11) * 0x1p-53);
  EXPECT_EQ(random.below(1024), 9817491932198370423U >> 54);
  EXPECT_THAT([&] { random.below(0); }, fails_with<OptionError>("at least 1"));
}

TEST(Random, NormalIsThePolarMethodToTheLastDigits) {
  Random random(1);
  Random twin = random;
  for (int draws = 0; draws < 100'000;) {
    const double x = 2 * twin.uniform() - 1;
    const double y = 2 * twin.uniform() - 1;
    const double square = x * x + y * y;
    if (square >= 1) continue;
    ASSERT_NEAR(random.normal(), x * std::sqrt(-2 * std::log(square) / square), 1e-14);
    ++draws;
  }
}

}  // namespace
}  // namespace stoker::test
