#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "transform/recipe.hpp"

// A unit is what one thread writes in one go. Each type here builds unit `unit` of one output row.
// Neighbouring threads take neighbouring units, so that loads and stores coalesce.
namespace stoker {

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
__device__ __forceinline__ void write(void* array, std::uint32_t index, T value) {
  static_cast<T*>(array)[index] = value;
}

/// Stands for the types that the recipe names at run time. That costs a branch that all threads
/// take alike, and saves a kernel for each of 144 pairs of types.
struct AnyType {};

template <class T, class Visitor>
__device__ __forceinline__ void with_type(DType dtype, const Visitor& visitor) {
  if constexpr (std::is_same_v<T, AnyType>) {
    visit_dtype(dtype, visitor);
  } else {
    visitor(T{});
  }
}

template <class In, class Real, int kCount>
__device__ __forceinline__ Pack<Real, kCount> read_reals(const Recipe& recipe, const std::byte* in,
                                                         std::uint32_t index) {
  Pack<Real, kCount> reals;
  with_type<In>(recipe.in, [&](auto type) {
    const auto stored = read<Pack<decltype(type), kCount>>(in, index);
#pragma unroll
    for (int i = 0; i < kCount; ++i) reals.values[i] = widen<Real>(stored.values[i]);
  });
  return reals;
}

template <class Out, class Real, int kCount>
__device__ __forceinline__ void write_reals(const Recipe& recipe, std::byte* out,
                                            std::uint32_t index, Pack<Real, kCount> reals) {
  with_type<Out>(recipe.out, [&](auto type) {
    Pack<decltype(type), kCount> narrowed;
#pragma unroll
    for (int i = 0; i < kCount; ++i) narrowed.values[i] = narrow<decltype(type)>(reals.values[i]);
    write(out, index, narrowed);
  });
}

template <class Word>
struct CopyUnit {
  static constexpr bool kNeedsWindow = false;

  __device__ static void build(const Recipe& /*recipe*/, const std::byte* in, Window /*window*/,
                               std::uint32_t unit, std::byte* out) {
    write(out, unit, read<Word>(in, unit));
  }
};

template <class Real, int kCount, class In = AnyType, class Out = AnyType>
struct ConvertUnit {
  static constexpr bool kNeedsWindow = false;

  __device__ static void build(const Recipe& recipe, const std::byte* in, Window /*window*/,
                               std::uint32_t unit, std::byte* out) {
    auto reals = read_reals<In, Real, kCount>(recipe, in, unit);
    if (recipe.sharing.value() == 1) {
      const auto means = read<Pack<Real, kCount>>(recipe.means, unit);
      const auto scales = read<Pack<Real, kCount>>(recipe.scales, unit);
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        reals.values[i] = normalize(reals.values[i], means.values[i], scales.values[i]);
      }
    } else {
      const std::uint32_t entry = recipe.sharing.divide(unit * kCount);
      const auto mean = read<Real>(recipe.means, entry);
      const auto scale = read<Real>(recipe.scales, entry);
#pragma unroll
      for (int i = 0; i < kCount; ++i) reals.values[i] = normalize(reals.values[i], mean, scale);
    }
    write_reals<Out>(recipe, out, unit, reals);
  }
};

template <class Word>
struct MovePixelUnit {
  static constexpr bool kNeedsWindow = true;

  __device__ static void build(const Recipe& recipe, const std::byte* in, Window window,
                               std::uint32_t unit, std::byte* out) {
    const Origin origin = recipe.picture.origin_of(window, unit);
    write(out, unit, origin.inside ? read<Word>(in, origin.index) : Word{});
  }
};

template <class Real, class In = AnyType, class Out = AnyType>
struct ConvertPixelUnit {
  static constexpr bool kNeedsWindow = true;

  __device__ static void build(const Recipe& recipe, const std::byte* in, Window window,
                               std::uint32_t unit, std::byte* out) {
    const Origin origin = recipe.picture.origin_of(window, unit);
    const std::uint32_t entry = recipe.sharing.divide(origin.index);
    auto real = read_reals<In, Real, 1>(recipe, in, origin.index);
    real.values[0] = normalize(origin.inside ? real.values[0] : 0, read<Real>(recipe.means, entry),
                               read<Real>(recipe.scales, entry));
    write_reals<Out>(recipe, out, unit, real);
  }
};

struct OneHotUnit {
  static constexpr bool kNeedsWindow = false;

  __device__ static void build(const Recipe& recipe, const std::byte* in, Window /*window*/,
                               std::uint32_t unit, std::byte* out) {
    const double label = read_reals<AnyType, double, 1>(recipe, in, 0).values[0];
    write_reals<AnyType>(recipe, out, unit, Pack<float, 1>{label == unit ? 1.0F : 0.0F});
  }
};

}  // namespace stoker
