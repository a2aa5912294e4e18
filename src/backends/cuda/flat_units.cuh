#pragma once

#include "backends/cuda/unit.cuh"

// The units of recipes in which no element moves. Columns start on 256-byte boundaries, so a word
// that divides a row is aligned in every row.
namespace stoker {

template <class Word>
class CopyUnit {
 public:
  static constexpr int kInFlight = sizeof(Word) > 4 ? 4 : 8;

  static bool suits(const Recipe& recipe) {
    return recipe.kind == Recipe::Kind::copy && recipe.out_bytes % sizeof(Word) == 0;
  }
  static std::size_t bytes(const Recipe& /*recipe*/) { return sizeof(Word); }

  __device__ CopyUnit(const Recipe& /*recipe*/, std::uint32_t index) : index_(index) {}
  [[nodiscard]] __device__ Word load(const StoredRow& row) const {
    return read<Word>(row.bytes, index_);
  }
  __device__ static void store(Word word, std::byte* out) { write(out, word); }

 private:
  std::uint32_t index_;
};

/// For tokens. `Out` has the sign of `In`, which gives the same bits as any type that holds them.
template <class In, class Out>
class WidenUnit {
  static constexpr int kCount = 16 / sizeof(Out);

 public:
  static constexpr int kInFlight = 4;

  static bool suits(const Recipe& recipe) {
    return recipe.kind == Recipe::Kind::convert && recipe.widens && is_dtype<In>(recipe.in) &&
           size_of(recipe.out) == sizeof(Out) && recipe.out_elements % kCount == 0;
  }
  static std::size_t bytes(const Recipe& /*recipe*/) { return 16; }

  __device__ WidenUnit(const Recipe& /*recipe*/, std::uint32_t index) : index_(index) {}
  [[nodiscard]] __device__ Pack<In, kCount> load(const StoredRow& row) const {
    return read<Pack<In, kCount>>(row.bytes, index_);
  }
  __device__ static void store(Pack<In, kCount> stored, std::byte* out) {
    Pack<Out, kCount> wide;
#pragma unroll
    for (int i = 0; i < kCount; ++i) wide.values[i] = stored.values[i];
    write(out, same_bits<uint4>(wide));
  }

 private:
  std::uint32_t index_;
};

/// The means and scales of `kCount` neighbouring elements.
template <class Real, int kCount>
struct UnitCoefficients {
  static bool suit(const Recipe& recipe) {
    const std::uint32_t sharing = recipe.sharing.value();
    return recipe.kind == Recipe::Kind::convert && recipe.out_elements % kCount == 0 &&
           (sharing == 1 || sharing % kCount == 0);
  }

  __device__ UnitCoefficients(const Recipe& recipe, std::uint32_t unit) {
    if (kCount > 1 && recipe.sharing.value() == 1) {
      means = read<Pack<Real, kCount>>(recipe.means, unit);
      scales = read<Pack<Real, kCount>>(recipe.scales, unit);
      return;
    }
    const std::uint32_t entry = recipe.sharing.divide(unit * kCount);
    const auto mean = read<Real>(recipe.means, entry);
    const auto scale = read<Real>(recipe.scales, entry);
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      means.values[i] = mean;
      scales.values[i] = scale;
    }
  }

  Pack<Real, kCount> means;
  Pack<Real, kCount> scales;
};

/// From u8 to a type of floats.
template <class Out>
class ConvertBytesUnit {
  static constexpr int kCount = 16 / sizeof(Out);
  using Words = Pack<std::uint32_t, kCount / 4>;

 public:
  static constexpr int kInFlight = 4;

  static bool suits(const Recipe& recipe) {
    return converts<float, std::uint8_t, Out>(recipe) &&
           UnitCoefficients<float, kCount>::suit(recipe);
  }
  static std::size_t bytes(const Recipe& /*recipe*/) { return 16; }

  __device__ ConvertBytesUnit(const Recipe& recipe, std::uint32_t index)
      : by_(recipe, index), index_(index) {}
  [[nodiscard]] __device__ Words load(const StoredRow& row) const {
    return read<Words>(row.bytes, index_);
  }
  __device__ void store(Words words, std::byte* out) const {
    write_normalized_bytes<Out>(
        out, words, [&](int i) { return by_.means.values[i]; },
        [&](int i) { return by_.scales.values[i]; });
  }

 private:
  UnitCoefficients<float, kCount> by_;
  std::uint32_t index_;
};

template <class Real, int kCount, class In = AnyType, class Out = AnyType>
class ConvertUnit {
 public:
  static constexpr int kInFlight = std::is_same_v<In, AnyType> ? 1 : kCount > 1 ? 4 : 8;

  static bool suits(const Recipe& recipe) {
    return converts<Real, In, Out>(recipe) && UnitCoefficients<Real, kCount>::suit(recipe);
  }
  static std::size_t bytes(const Recipe& recipe) { return kCount * size_of(recipe.out); }

  __device__ ConvertUnit(const Recipe& recipe, std::uint32_t index)
      : by_(recipe, index), index_(index), in_(recipe.in), out_(recipe.out) {}
  [[nodiscard]] __device__ Pack<Real, kCount> load(const StoredRow& row) const {
    return read_reals<In, Real, kCount>(in_, row.bytes, index_);
  }
  __device__ void store(Pack<Real, kCount> reals, std::byte* out) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      reals.values[i] = normalize(reals.values[i], by_.means.values[i], by_.scales.values[i]);
    }
    write_reals<Out>(out_, out, reals);
  }

 private:
  UnitCoefficients<Real, kCount> by_;
  std::uint32_t index_;
  DType in_;
  DType out_;
};

template <int kCount, class Out = AnyType>
class OneHotUnit {
 public:
  static constexpr int kInFlight = 1;

  static bool suits(const Recipe& recipe) {
    return recipe.kind == Recipe::Kind::one_hot && is_dtype<Out>(recipe.out) &&
           recipe.out_elements % kCount == 0;
  }
  static std::size_t bytes(const Recipe& recipe) { return kCount * size_of(recipe.out); }

  __device__ OneHotUnit(const Recipe& recipe, std::uint32_t index)
      : first_class_(index * kCount), in_(recipe.in), out_(recipe.out) {}

  // A label out of range spoils its batch, so it need not be read right.
  [[nodiscard]] __device__ std::uint32_t load(const StoredRow& row) const {
    if (size_of(in_) == 1) return read<std::uint8_t>(row.bytes, 0);
    if (size_of(in_) == 2) return read<std::uint16_t>(row.bytes, 0);
    return read<std::uint32_t>(row.bytes, 0);
  }

  __device__ void store(std::uint32_t label, std::byte* out) const {
    with_type<Out, double>(out_, [&](auto zero) {
      using T = decltype(zero);
      Pack<T, kCount> values;
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        values.values[i] = label == first_class_ + i ? narrow<T>(1.0F) : zero;
      }
      write(out, values);
    });
  }

 private:
  std::uint32_t first_class_;
  DType in_;
  DType out_;
};

}  // namespace stoker
