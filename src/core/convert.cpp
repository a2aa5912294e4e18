#include "core/convert.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/elements.hpp"

namespace stoker {
namespace {

// Holds every value of every dtype.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

template <class To>
bool store_as(Exact value, std::byte* out, Fidelity fidelity) {
  if constexpr (std::is_integral_v<To>) {
    if (!(value >= std::numeric_limits<To>::lowest() && value <= std::numeric_limits<To>::max())) {
      return false;
    }
    store(out, static_cast<To>(value));
    return load<To>(out) == value;
  } else {
    store(out, narrow<To>(static_cast<double>(value)));
    const auto kept = widen<Exact>(load<To>(out));
    if (fidelity == Fidelity::rounded) return std::isinf(kept) == std::isinf(value);
    return kept == value || std::isnan(value);
  }
}

}  // namespace

std::size_t convert_elements(const std::byte* in, DType from, std::byte* out, DType to,
                             std::size_t count, Fidelity fidelity) {
  return visit_dtype(from, [&]<class From>(From) {
    for (std::size_t i = 0; i < count; ++i, out += size_of(to)) {
      const auto element = load<From>(in + i * sizeof(From));
      if constexpr (std::is_integral_v<From> && sizeof(From) < 8) {
        if (to == DType::i64) {  // class labels, which are worth a short cut
          store<std::int64_t>(out, element);
          continue;
        }
      }
      const auto value = widen<Exact>(element);
      if (!visit_dtype(to, [&]<class To>(To) { return store_as<To>(value, out, fidelity); })) {
        return i;
      }
    }
    return count;
  });
}

std::optional<std::uint64_t> element_bits(double value, DType dtype) {
  std::uint64_t bits = 0;
  const std::size_t done =
      convert_elements(reinterpret_cast<const std::byte*>(&value), DType::f64,
                       reinterpret_cast<std::byte*>(&bits), dtype, 1, Fidelity::rounded);
  return done == 1 ? std::optional(bits) : std::nullopt;
}

void fill_elements(std::span<std::byte> out, std::uint64_t bits, std::size_t size) {
  if (out.empty()) return;
  for (; size < sizeof bits; size *= 2) bits |= bits << 8 * size;
  if (bits == (bits & 0xff) * 0x0101010101010101) {
    std::memset(out.data(), static_cast<int>(bits & 0xff), out.size());
    return;
  }
  const std::size_t words = out.size() / sizeof bits;
  for (std::size_t i = 0; i < words; ++i) store(out.data() + i * sizeof bits, bits);
  std::memcpy(out.data() + words * sizeof bits, &bits, out.size() % sizeof bits);
}

void append_element(std::string& text, const std::byte* element, DType dtype) {
  visit_dtype(dtype, [&]<class T>(T) {
    using Number = std::conditional_t<std::is_arithmetic_v<T>, T, float>;
    std::array<char, 32> digits;
    text.append(digits.data(),
                std::to_chars(digits.begin(), digits.end(), widen<Number>(load<T>(element))).ptr);
  });
}

}  // namespace stoker
