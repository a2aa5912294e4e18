#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "transform/recipe.hpp"

// A unit is the part of an output row that one thread writes in one go, 16 bytes where it can be.
// A thread builds the same unit of several rows, so what depends only on the place within a sample
// is worked out once, by the constructor. Each kind of unit has:
//
//   suits(recipe), bytes(recipe)   for the host: whether it can follow a recipe, and its size
//   Unit(recipe, index)            the unit at that index in a row
//   load(source), store(raw, out)  apart, so that the loads of kInFlight rows overlap
namespace stoker {

/// One field of one stored row, as the threads of a block share it.
struct alignas(16) StoredRow {
  const std::byte* bytes;
  std::int32_t top;
  std::int32_t left_and_flip;

  __device__ void set_window(Window window) {
    top = window.top;
    left_and_flip = 2 * window.left + (window.flipped ? 1 : 0);
  }
  [[nodiscard]] __device__ Window window() const {
    return {top, left_and_flip >> 1, (left_and_flip & 1) != 0};
  }
};

/// Elements that move in one access of up to 16 bytes.
template <class T, int kCount>
struct alignas(sizeof(T) * kCount < 16 ? sizeof(T) * kCount : 16) Pack {
  T values[kCount];
};

template <class T>
__device__ __forceinline__ T read(const void* array, std::uint32_t index) {
  __builtin_assume(__isGlobal(array));
  return static_cast<const T*>(array)[index];
}

template <class T>
__device__ __forceinline__ void write(void* to, T value) {
  __builtin_assume(__isGlobal(to));
  *static_cast<T*>(to) = value;
}

/// Stands for the type that the recipe names at run time. That costs a branch that all threads take
/// alike, and saves code for each of 144 pairs of types.
struct AnyType {};

template <class T>
constexpr bool is_dtype(DType dtype) {
  if constexpr (std::is_same_v<T, AnyType>) {
    return true;
  } else {
    return dtype == dtype_of<T>();
  }
}

/// Whether `recipe` turns `In` into `Out` by way of `Real`.
template <class Real, class In, class Out>
constexpr bool converts(const Recipe& recipe) {
  return !recipe.exact && recipe.in_double == std::is_same_v<Real, double> &&
         is_dtype<In>(recipe.in) && is_dtype<Out>(recipe.out);
}

/// Calls `visitor` with a `T`, or with the type of `dtype` if that is any.
template <class T, class Real, class Visitor>
__device__ __forceinline__ void with_type(DType dtype, const Visitor& visitor) {
  if constexpr (std::is_same_v<T, AnyType>) {
    visit_dtype(dtype, [&](auto type) {
      if constexpr (std::is_same_v<Real, double> || !kNeedsDouble<decltype(type)>) visitor(type);
    });
  } else {
    visitor(T{});
  }
}

template <class In, class Real, int kCount>
__device__ __forceinline__ Pack<Real, kCount> read_reals(DType dtype, const std::byte* in,
                                                         std::uint32_t index) {
  Pack<Real, kCount> reals{};
  with_type<In, Real>(dtype, [&](auto type) {
    const auto stored = read<Pack<decltype(type), kCount>>(in, index);
#pragma unroll
    for (int i = 0; i < kCount; ++i) reals.values[i] = widen<Real>(stored.values[i]);
  });
  return reals;
}

template <class Out, class Real, int kCount>
__device__ __forceinline__ void write_reals(DType dtype, std::byte* out, Pack<Real, kCount> reals) {
  with_type<Out, Real>(dtype, [&](auto type) {
    Pack<decltype(type), kCount> narrowed;
#pragma unroll
    for (int i = 0; i < kCount; ++i) narrowed.values[i] = narrow<decltype(type)>(reals.values[i]);
    write(out, narrowed);
  });
}

/// As `narrow`, for a value that is not NaN. The hardware rounds a half as `float_to_half` does.
template <class Out>
__device__ __forceinline__ Out narrow_number(float value) {
  if constexpr (std::is_same_v<Out, float>) {
    return value;
  } else if constexpr (std::is_same_v<Out, Float16>) {
    Float16 half{};
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.bits) : "f"(value));
    return half;
  } else {
    return round_to_bfloat(value);
  }
}

/// Normalises the bytes of some words into 16 bytes of `Out`. Finite coefficients give no NaN.
template <class Out, int kWords, class Mean, class Scale>
__device__ __forceinline__ void write_normalized_bytes(std::byte* out,
                                                       Pack<std::uint32_t, kWords> words,
                                                       const Mean& mean, const Scale& scale) {
  Pack<Out, 4 * kWords> numbers;
#pragma unroll
  for (int i = 0; i < 4 * kWords; ++i) {
    const auto value = static_cast<float>(words.values[i / 4] >> (i % 4 * 8) & 0xff);
    numbers.values[i] = narrow_number<Out>(normalize(value, mean(i), scale(i)));
  }
  write(out, same_bits<uint4>(numbers));
}

}  // namespace stoker
