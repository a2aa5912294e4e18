#include "sources/text/numbers.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/elements.hpp"
#include "core/messages.hpp"
#include "core/text.hpp"

namespace stoker {
namespace {

// Spreadsheets pad with no-break spaces, in UTF-8 or Latin-1.
std::string_view without_padding(std::string_view cell) {
  for (const std::string_view space : {"\xc2\xa0", "\xa0"}) {
    while (cell.starts_with(space)) cell.remove_prefix(space.size());
    while (cell.ends_with(space)) cell.remove_suffix(space.size());
  }
  return cell;
}

// Whether it is negative, and the rest.
std::pair<bool, std::string_view> split_sign(std::string_view cell) {
  if (!cell.empty() && is_digit(cell.front()) && is_digit(cell.back())) return {false, cell};
  constexpr std::string_view kMinusSign = "\xe2\x88\x92";
  cell = without_padding(cell);
  if (is_boolean(cell)) return {false, cell.size() == 4 ? "1" : "0"};
  if (cell.starts_with(kMinusSign)) return {true, cell.substr(kMinusSign.size())};
  if (cell.starts_with('-') || cell.starts_with('+')) return {cell[0] == '-', cell.substr(1)};
  return {false, cell};
}

// An overflow gives infinity here, and is told from a written one by the caller.
template <class Real>
std::optional<Real> parse_real(std::string_view cell, char decimal) {
  const auto [negative, rest] = split_sign(cell);
  if (rest.empty() || rest.starts_with('-') || rest.ends_with(',')) return std::nullopt;
  Real value = 0;
  const char* const end = rest.data() + rest.size();
  const auto result = fast_float::from_chars_advanced(
      rest.data(), end, value,
      fast_float::parse_options(fast_float::chars_format::general, decimal));
  if (result.ptr != end || result.ec == std::errc::invalid_argument) return std::nullopt;
  return negative ? -value : value;
}

struct Integer {
  bool negative;
  std::uint64_t magnitude;
};

// Works on the digits, since a double would round away the last of 2^53 + 1.
std::optional<Integer> parse_integer(std::string_view cell, char decimal) {
  const auto [negative, rest] = split_sign(cell);
  std::uint64_t magnitude = 0;
  const char* const end = rest.data() + rest.size();
  if (const auto plain = std::from_chars(rest.data(), end, magnitude);
      plain.ptr == end && plain.ec == std::errc()) {
    return Integer{negative, magnitude};
  }

  const std::optional<double> value = parse_real<double>(cell, decimal);
  if (!value || !(std::abs(*value) < 2e19)) return std::nullopt;
  const std::size_t mark = std::min(rest.find_first_of("eE"), rest.size());
  const std::string_view digits = rest.substr(0, mark);
  std::int32_t exponent = 0;
  if (mark < rest.size()) {
    const char* start = rest.data() + mark + (rest[mark + 1] == '+' ? 2 : 1);
    if (std::from_chars(start, end, exponent).ec != std::errc()) return std::nullopt;
  }
  std::int64_t whole_digits =
      static_cast<std::int64_t>(std::min(digits.find(decimal), digits.size())) + exponent;
  magnitude = 0;
  const auto shift_in = [&](int digit) {
    return !__builtin_mul_overflow(magnitude, 10, &magnitude) &&
           !__builtin_add_overflow(magnitude, digit, &magnitude);
  };
  for (const char letter : digits) {
    if (letter == decimal) continue;
    if (whole_digits-- > 0 ? !shift_in(letter - '0') : letter != '0') return std::nullopt;
  }
  for (; whole_digits > 0 && magnitude != 0; --whole_digits) {
    if (!shift_in(0)) return std::nullopt;
  }
  return Integer{negative, magnitude};
}

template <class T>
std::optional<T> parse_as(std::string_view cell, char decimal) {
  if constexpr (std::is_integral_v<T>) {
    const std::optional<Integer> integer = parse_integer(cell, decimal);
    if (!integer) return std::nullopt;
    const auto highest = static_cast<std::uint64_t>(std::numeric_limits<T>::max());
    const std::uint64_t limit = !integer->negative    ? highest
                                : std::is_signed_v<T> ? highest + 1
                                                      : 0;
    if (integer->magnitude > limit) return std::nullopt;
    return static_cast<T>(integer->negative ? 0 - integer->magnitude : integer->magnitude);
  } else {
    const auto real =
        parse_real<std::conditional_t<std::is_same_v<T, float>, float, double>>(cell, decimal);
    if (!real) return std::nullopt;
    const T value = narrow<T>(*real);
    const bool spells_infinity = cell.find_first_of("iI") != std::string_view::npos;
    if (std::isinf(widen<double>(value)) && !spells_infinity) return std::nullopt;
    return value;
  }
}

}  // namespace

bool is_missing(std::string_view cell) {
  constexpr auto kSpellings =
      std::to_array<std::string_view>({"", "?", "na", "n/a", "#n/a", "<na>", "null"});
  cell = without_padding(cell);
  return cell.size() <= 4 && std::ranges::find(kSpellings, lower_case(cell)) != kSpellings.end();
}

bool is_missing_or_nan(std::string_view cell, char decimal) {
  if (!cell.empty() && is_digit(cell.back())) return false;
  return is_missing(cell) || std::isnan(parse_double(cell, decimal).value_or(0));
}

bool is_boolean(std::string_view cell) {
  constexpr auto kSpellings =
      std::to_array<std::string_view>({"True", "False", "TRUE", "FALSE", "true", "false"});
  return std::ranges::find(kSpellings, cell) != kSpellings.end();
}

CellKind kind_of(std::string_view cell, char decimal) {
  if (!cell.empty() && cell.size() < 20 && std::ranges::all_of(cell, is_digit)) {
    return CellKind::integer;
  }
  if (const std::optional<double> value = parse_double(cell, decimal)) {
    const bool whole = *value == std::trunc(*value) && parse_integer(cell, decimal);
    return whole ? CellKind::integer : CellKind::real;
  }
  return is_missing(cell) ? CellKind::missing : CellKind::text;
}

std::optional<double> parse_double(std::string_view cell, char decimal) {
  return parse_real<double>(cell, decimal);
}

bool parse_element(std::string_view cell, char decimal, DType dtype, std::byte* out) {
  return visit_dtype(dtype, [&]<class T>(T) {
    const std::optional<T> value = parse_as<T>(cell, decimal);
    if (value) store(out, *value);
    return value.has_value();
  });
}

}  // namespace stoker
