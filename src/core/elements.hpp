#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/host_device.hpp"
#include "stoker/schema.hpp"

// Conversions of single elements. Host and device share them, so that they agree to the bit.
namespace stoker {

template <class To, class From>
STOKER_HOST_DEVICE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

/// Reads a `T` from any address.
template <class T>
inline T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
inline void store(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

/// Calls `visitor` with a zero of the C++ type that holds `dtype`.
template <class Visitor>
STOKER_HOST_DEVICE decltype(auto) visit_dtype(DType dtype, const Visitor& visitor) {
  // clang-format off
  switch (dtype) {
    case DType::u8: return visitor(std::uint8_t{});
    case DType::i8: return visitor(std::int8_t{});
    case DType::u16: return visitor(std::uint16_t{});
    case DType::i16: return visitor(std::int16_t{});
    case DType::u32: return visitor(std::uint32_t{});
    case DType::i32: return visitor(std::int32_t{});
    case DType::u64: return visitor(std::uint64_t{});
    case DType::i64: return visitor(std::int64_t{});
    case DType::f16: return visitor(Float16{});
    case DType::bf16: return visitor(BFloat16{});
    case DType::f32: return visitor(float{});
    default: return visitor(double{});
  }
  // clang-format on
}

/// Whether a float cannot hold every `T`, so that arithmetic on it is done in double.
template <class T>
inline constexpr bool kNeedsDouble = sizeof(T) >= 4 && !std::is_same_v<T, float>;

inline constexpr std::uint32_t kFloatInfinity = 0x7f800000;
inline constexpr std::uint32_t kFloatNan = 0x7fc00000;
inline constexpr std::uint32_t kHalfRebias = (127 - 15) << 23;

STOKER_HOST_DEVICE float half_to_float(Float16 half) {
  const std::uint32_t magnitude = half.bits & 0x7fffU;
  std::uint32_t bits = (magnitude << 13) + kHalfRebias;
  if (magnitude >= 0x7c00) bits |= kFloatInfinity;
  if (magnitude < 0x400) bits = same_bits<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  return same_bits<float>(bits | (half.bits & 0x8000U) << 16);
}

STOKER_HOST_DEVICE Float16 float_to_half(float value) {
  const auto bits = same_bits<std::uint32_t>(value);
  const std::uint32_t magnitude = bits & 0x7fffffff;
  if (magnitude > kFloatInfinity) return {0x7e00};
  std::uint32_t half = (magnitude - kHalfRebias + 0xfff + (magnitude >> 13 & 1)) >> 13;
  if (magnitude >= 0x47800000) half = 0x7c00;
  // Floats near 0.5 are spaced as subnormal halves are, so the addition does the rounding.
  if (magnitude < 0x38800000) {
    half = same_bits<std::uint32_t>(same_bits<float>(magnitude) + 0.5F) - 0x3f000000;
  }
  return {static_cast<std::uint16_t>(half | (bits >> 16 & 0x8000))};
}

/// For any value but NaN.
STOKER_HOST_DEVICE BFloat16 round_to_bfloat(float value) {
  const auto bits = same_bits<std::uint32_t>(value);
  return {static_cast<std::uint16_t>((bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
}

STOKER_HOST_DEVICE BFloat16 float_to_bfloat(float value) {
  if ((same_bits<std::uint32_t>(value) & 0x7fffffff) > kFloatInfinity) return {kFloatNan >> 16};
  return round_to_bfloat(value);
}

/// Rounds to odd, so that rounding the result again to 16 bits equals rounding `value` once.
STOKER_HOST_DEVICE float to_sticky_float(double value) {
  const auto nearest = static_cast<float>(value);
  if (nearest == value || __builtin_isnan(value) != 0) return nearest;
  const bool went_outwards = value > 0 ? nearest > value : nearest < value;
  return same_bits<float>((same_bits<std::uint32_t>(nearest) - (went_outwards ? 1 : 0)) | 1);
}

STOKER_HOST_DEVICE float to_sticky_float(float value) { return value; }

/// To float or double.
template <class Real, class T>
STOKER_HOST_DEVICE Real widen(T value) {
  if constexpr (std::is_same_v<T, Float16>) {
    return half_to_float(value);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return same_bits<float>(std::uint32_t{value.bits} << 16);
  } else {
    return static_cast<Real>(value);
  }
}

/// From float or double: to nearest even, and saturating for integers. NaN becomes 0 in an integer
/// and otherwise one fixed NaN, because CPUs and GPUs make different ones.
template <class T, class Real>
STOKER_HOST_DEVICE T narrow(Real value) {
  if constexpr (std::is_same_v<T, Float16>) {
    return float_to_half(to_sticky_float(value));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return float_to_bfloat(to_sticky_float(value));
  } else if constexpr (std::is_same_v<T, float>) {
    return __builtin_isnan(value) ? same_bits<float>(kFloatNan) : static_cast<float>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return __builtin_isnan(value) ? same_bits<double>(std::uint64_t{0x7ff8} << 48) : value;
  } else {
    constexpr T kLowest = std::numeric_limits<T>::lowest();
    constexpr T kHighest = std::numeric_limits<T>::max();
    if (__builtin_isnan(value)) return 0;
    if (value <= static_cast<Real>(kLowest)) return kLowest;
    if (value >= static_cast<Real>(kHighest)) return kHighest;
    if constexpr (std::is_same_v<Real, float>) {
      return static_cast<T>(__builtin_rintf(value));
    } else {
      return static_cast<T>(__builtin_rint(value));
    }
  }
}

/// The element at any address, as a double.
inline double load_as_double(const std::byte* from, DType dtype) {
  return visit_dtype(dtype, [&](auto type) { return widen<double>(load<decltype(type)>(from)); });
}

}  // namespace stoker
