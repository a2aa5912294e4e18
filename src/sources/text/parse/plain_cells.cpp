#include "sources/text/parse/plain_cells.hpp"

#include <fast_float/fast_float.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/elements.hpp"

namespace stoker {
namespace {

constexpr int kMostExactDigits = 19;  // in 64 bits
constexpr auto kTens = std::to_array<std::uint64_t>(
    {1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000});

// Scaled by these, every 64-bit integer but 0 is a normal float.
constexpr int kLeastExponent = -37;
constexpr int kMostExponent = 19;
constexpr auto kPowersOfTen = [] {
  std::array<double, kMostExponent - kLeastExponent + 1> powers{};
  long double power = 1e-37L;
  for (double& entry : powers) {
    entry = static_cast<double>(power);
    power *= 10;
  }
  return powers;
}();

// A number as it is written: `digits` times ten to the `exponent`.
struct Decimal {
  const char* start = nullptr;
  bool negative = false;
  std::uint64_t digits = 0;
  int exponent = 0;
};

class NumberScanner {
 public:
  NumberScanner(std::string_view text, const Syntax& syntax)
      : at_(text.data()), end_(text.data() + text.size()), syntax_(syntax) {}

  [[nodiscard]] const char* position() const { return at_; }

  /// Moves past a plain cell and its delimiter. Returns false at anything else.
  __attribute__((always_inline)) bool scan(Decimal& number) {
    while (at_ < end_ && *at_ == ' ') ++at_;
    number.start = at_;
    number.negative = at_ < end_ && *at_ == '-';
    at_ += number.negative ? 1 : 0;

    std::ptrdiff_t count = append_digits(number.digits);
    if (count == 0 || at_ == end_) return false;
    if (*at_ != syntax_.delimiter && *at_ == syntax_.decimal) {
      ++at_;
      const std::ptrdiff_t decimals = append_digits(number.digits);
      if (decimals == 0 || at_ == end_) return false;
      number.exponent = -static_cast<int>(decimals);
      count += decimals;
    }
    if ((*at_ | 0x20) == 'e' && !add_exponent(number.exponent)) return false;
    return count <= kMostExactDigits && *at_++ == syntax_.delimiter;
  }

 private:
  // Eight characters at a time, in one register, with no branch on how many are digits.
  __attribute__((always_inline)) std::ptrdiff_t append_digits(std::uint64_t& value) {
    constexpr std::uint64_t kEachByte = 0x0101010101010101;
    const char* const start = at_;
    while (true) {
      std::uint64_t word = 0;
      if (end_ - at_ >= 8) [[likely]] {
        word = load<std::uint64_t>(at_);
      } else {
        for (const char* last = end_; last != at_;) {
          word = word << 8 | static_cast<unsigned char>(*--last);
        }
      }
      word ^= '0' * kEachByte;
      const std::uint64_t others = ((word + 0x76 * kEachByte) | word) & 0x80 * kEachByte;
      if (others == 0) {
        value = value * kTens[8] + value_of(word);
        at_ += 8;
        continue;
      }
      const int count = std::countr_zero(others) / 8;
      value = value * kTens[count] + value_of(word << 8 << (56 - 8 * count));
      at_ += count;
      return at_ - start;
    }
  }

  // Joins neighbouring digits, then pairs, then fours. The first digit is the lowest byte.
  static std::uint64_t value_of(std::uint64_t digits) {
    digits = (digits * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    digits = (digits * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    return digits * (std::uint64_t{10'000} << 32 | 1) >> 32;
  }

  // Only the form that printf writes: a sign and two digits.
  bool add_exponent(int& exponent) {
    if (end_ - at_ < 5) return false;
    const int sign = ',' - at_[1];  // which lies between '+' and '-'
    const unsigned tens = static_cast<unsigned char>(at_[2]) - unsigned{'0'};
    const unsigned ones = static_cast<unsigned char>(at_[3]) - unsigned{'0'};
    exponent += sign * static_cast<int>((10 * tens + ones) % 128);
    at_ += 4;
    return sign * sign == 1 && tens <= 9 && ones <= 9;
  }

  const char* at_;
  const char* end_;
  Syntax syntax_;
};

// The product is within a few doubles of the truth. That settles the nearest float unless it is
// about halfway between two.
inline bool round_to_float(const Decimal& number, float& value) {
  if (number.exponent < kLeastExponent || number.exponent > kMostExponent) return false;
  const double product =
      static_cast<double>(number.digits) * kPowersOfTen[number.exponent - kLeastExponent];
  constexpr std::uint64_t kHalfway = std::uint64_t{1} << 28;
  constexpr std::uint64_t kMargin = 8;
  const std::uint64_t dropped = same_bits<std::uint64_t>(product) & (2 * kHalfway - 1);
  value = same_bits<float>(same_bits<std::uint32_t>(static_cast<float>(product)) |
                           std::uint32_t{number.negative} << 31);
  return dropped - (kHalfway - kMargin) > 2 * kMargin;
}

template <class T>
inline bool to_element(const Decimal& number, const char* end, char mark, T& value) {
  if constexpr (std::is_integral_v<T>) {
    value = static_cast<T>(number.negative ? 0 - number.digits : number.digits);
    return number.exponent == 0 && (std::is_signed_v<T> || !number.negative) &&
           number.digits <= static_cast<std::uint64_t>(std::numeric_limits<T>::max());
  } else if constexpr (std::is_same_v<T, float>) {
    return round_to_float(number, value);
  } else {
    double real = 0;
    fast_float::from_chars_advanced(
        number.start, end, real,
        fast_float::parse_options(fast_float::chars_format::general, mark));
    value = narrow<T>(real);
    return !std::isinf(widen<double>(value));
  }
}

template <class T>
CellsTaken scan_cells(std::string_view text, const Syntax& syntax, std::size_t most,
                      std::byte* out) {
  NumberScanner scanner(text, syntax);
  const char mark = syntax.decimal;
  const char* reached = text.data();
  std::size_t cells = 0;
  for (; cells < most; ++cells, reached = scanner.position()) {
    Decimal number;
    T value{};
    if (!scanner.scan(number) || !to_element(number, scanner.position() - 1, mark, value)) break;
    store(out + cells * sizeof(T), value);
  }
  return {cells, static_cast<std::size_t>(reached - text.data())};
}

}  // namespace

CellsTaken parse_plain_cells(std::string_view text, const Syntax& syntax, DType dtype,
                             std::size_t most, std::byte* out) {
  constexpr std::size_t kFewestWorthSimd = 16;
  const bool starts_short = text.substr(0, 4).find(syntax.delimiter) != std::string_view::npos;
  const CellsTaken first = most >= kFewestWorthSimd && starts_short
                               ? parse_short_integers(text, syntax.delimiter, dtype, most, out)
                               : CellsTaken{};
  const CellsTaken second = visit_dtype(dtype, [&]<class T>(T) {
    return scan_cells<T>(text.substr(first.bytes), syntax, most - first.cells,
                         out + first.cells * sizeof(T));
  });
  return {first.cells + second.cells, first.bytes + second.bytes};
}

}  // namespace stoker
