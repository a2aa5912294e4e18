#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stoker/stoker.hpp>

// Reads tensors on the CPU as they are stored. A wider copy could pass the limit on a sample.
namespace stoker::cli {

inline bool is_sequence(const Field& field) {
  return !field.shape.empty() && field.shape[0] == kVariable;
}
/// Whether it has pictures of any sizes.
inline bool varies(const Field& field) {
  return std::ranges::count(field.shape, kVariable) > 0 && !is_sequence(field);
}

/// Whether a loader can deliver `field` as `dtype`.
inline bool fits_as(const Field& field, DType dtype) {
  constexpr std::size_t kMostFieldBytes = std::size_t{256} << 20;
  return varies(field) || is_sequence(field) ||
         elements_of(field) * size_of(dtype) <= kMostFieldBytes;
}

template <class T>
std::span<const T> values_of(const Tensor& tensor) {
  return {reinterpret_cast<const T*>(tensor.bytes().data()), tensor.bytes().size() / sizeof(T)};
}

inline std::size_t count_values(const Tensor& tensor) {
  return tensor.bytes().size() / size_of(tensor.dtype());
}

inline float from_bf16(std::uint16_t bits) {
  return std::bit_cast<float>(std::uint32_t{bits} << 16);
}

inline float from_f16(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  const float special = fraction == 0 ? HUGE_VALF : NAN;
  const float size = exponent == 31  ? special
                     : exponent == 0 ? std::ldexp(fraction, -24)
                                     : std::ldexp(1024 + fraction, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

/// Calls `use` with `count` values from `first` on, each of its own type, or a float for 16 bits.
template <class Use>
void for_each_value(const Tensor& tensor, const Use& use, std::size_t first = 0,
                    std::size_t count = std::dynamic_extent) {
  const auto each = [&]<class T>(T /*type*/, const auto& take) {
    for (const T value : values_of<T>(tensor).subspan(first, count)) take(value);
  };
  switch (tensor.dtype()) {
    case DType::u8:
      return each(std::uint8_t{}, use);
    case DType::i8:
      return each(std::int8_t{}, use);
    case DType::u16:
      return each(std::uint16_t{}, use);
    case DType::i16:
      return each(std::int16_t{}, use);
    case DType::u32:
      return each(std::uint32_t{}, use);
    case DType::i32:
      return each(std::int32_t{}, use);
    case DType::u64:
      return each(std::uint64_t{}, use);
    case DType::i64:
      return each(std::int64_t{}, use);
    case DType::f16:
      return each(std::uint16_t{}, [&](std::uint16_t bits) { use(from_f16(bits)); });
    case DType::bf16:
      return each(std::uint16_t{}, [&](std::uint16_t bits) { use(from_bf16(bits)); });
    case DType::f32:
      return each(float{}, use);
    case DType::f64:
      return each(double{}, use);
  }
}

inline double value_at(const Tensor& tensor, std::size_t index) {
  double found = 0;
  for_each_value(
      tensor, [&](auto value) { found = static_cast<double>(value); }, index, 1);
  return found;
}

}  // namespace stoker::cli
