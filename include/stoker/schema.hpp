#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "stoker/export.hpp"

namespace stoker {

/// The type of one element. `bool` is read as `u8`.
enum class DType { u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32, f64 };

/// An IEEE half-precision number, with the layout of CUDA's `__half`.
struct Float16 {
  std::uint16_t bits;  ///< Sign, exponent and fraction.
};

/// The upper half of a `float`, with the layout of CUDA's `__nv_bfloat16`.
struct BFloat16 {
  std::uint16_t bits;  ///< Sign, exponent and fraction.
};

/// The DType that the C++ type `T` holds.
template <class T>
[[nodiscard]] constexpr DType dtype_of() {
  using U = std::remove_cv_t<T>;
  if constexpr (std::is_same_v<U, float>) {
    return DType::f32;
  } else if constexpr (std::is_same_v<U, double>) {
    return DType::f64;
  } else if constexpr (std::is_same_v<U, Float16>) {
    return DType::f16;
  } else if constexpr (std::is_same_v<U, BFloat16>) {
    return DType::bf16;
  } else {
    static_assert(std::is_integral_v<U> && sizeof(U) <= 8,
                  "elements are integers, float, double, stoker::Float16 or stoker::BFloat16");
    static_assert(!std::is_same_v<U, char>,
                  "char is signed on some machines; use std::uint8_t or std::int8_t");
    constexpr bool kSigned = std::is_signed_v<U>;
    if (sizeof(U) == 1) return kSigned ? DType::i8 : DType::u8;
    if (sizeof(U) == 2) return kSigned ? DType::i16 : DType::u16;
    if (sizeof(U) == 4) return kSigned ? DType::i32 : DType::u32;
    return kSigned ? DType::i64 : DType::u64;
  }
}

/// Bytes in one element.
[[nodiscard]] constexpr std::size_t size_of(DType dtype) {
  using enum DType;
  if (dtype == u8 || dtype == i8) return 1;
  if (dtype == u32 || dtype == i32 || dtype == f32) return 4;
  if (dtype == u64 || dtype == i64 || dtype == f64) return 8;
  return 2;
}

/// The enumerator's name, such as "f32".
[[nodiscard]] STOKER_API std::string_view name_of(DType dtype);

/// Extents, outermost first. Elements are packed in C order.
using Shape = std::vector<std::int64_t>;

/// In a Field's shape: an extent that differs between samples: the first, which makes the field a
/// sequence, or both sides of a picture, which is `{channels, kVariable, kVariable}`.
inline constexpr std::int64_t kVariable = -1;

/// One named part of every sample.
struct Field {
  std::string name{};  ///< As batches and samples are indexed by.
  DType dtype{};       ///< Of its elements.
  Shape shape{};       ///< Of one sample; a scalar is `{}`.

  bool operator==(const Field&) const = default;
};

/// Elements, and bytes, that one sample has in `field`. Throws OptionError if that varies.
[[nodiscard]] STOKER_API std::int64_t elements_of(const Field& field);
[[nodiscard]] STOKER_API std::size_t size_of(const Field& field);

/// The fields of every sample of a data set, in order.
using Schema = std::vector<Field>;

/// One packed buffer for each field, in schema order, each aligned for its element type.
using Columns = std::span<const std::span<std::byte>>;

}  // namespace stoker
