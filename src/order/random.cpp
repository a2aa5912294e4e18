#include "stoker/random.hpp"

#include <cmath>
#include <numbers>

#include "core/messages.hpp"
#include "order/random.hpp"

namespace stoker {
namespace {

// std::log rounds differently from library to library, and from processor to processor.
double portable_log(double x) {
  int exponent = 0;
  double mantissa = std::frexp(x, &exponent);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  const double z = (mantissa - 1) / (mantissa + 1);
  double series = 0;  // of atanh(z) / z, in which z^22 is below the last bit
#pragma GCC unroll 11
  for (int power = 21; power > 0; power -= 2) series = series * (z * z) + 1.0 / power;
  return 2 * z * series + exponent * std::numbers::ln2;
}

}  // namespace

Random::result_type Random::operator()() { return draw(key_, used_++); }

double Random::uniform() { return static_cast<double>(draw(key_, used_++) >> 11) * 0x1p-53; }

std::int64_t Random::below(std::int64_t bound) {
  if (bound < 1) throw option_error("Random::below: the bound is {}. Give at least 1.", bound);
  return static_cast<std::int64_t>(stoker::below(draw(key_, used_++), bound));
}

// Marsaglia's polar method.
double Random::normal() {
  while (true) {
    const double x = 2 * uniform() - 1;
    const double y = 2 * uniform() - 1;
    const double square = x * x + y * y;
    if (square > 0 && square < 1) return x * std::sqrt(-2 * portable_log(square) / square);
  }
}

}  // namespace stoker
