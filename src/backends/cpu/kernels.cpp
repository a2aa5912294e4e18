#include "backends/cpu/kernels.hpp"

#include <array>

#include "core/cache_prefetch.hpp"
#include "core/elements.hpp"

// Highway compiles this file once for each instruction set.
#define HWY_TARGET_INCLUDE "backends/cpu/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, 16>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;

constexpr FloatTag kFloats;
constexpr IntTag kInts;

template <class In>
HWY_INLINE Floats load_floats(const std::byte* from) {
  const auto stored = hn::LoadU(hn::Rebind<In, FloatTag>(), reinterpret_cast<const In*>(from));
  if constexpr (std::is_same_v<In, float>) {
    return stored;
  } else {
    return hn::ConvertTo(kFloats, hn::PromoteTo(kInts, stored));
  }
}

HWY_INLINE Ints constant(std::uint32_t bits) {
  return hn::Set(kInts, static_cast<std::int32_t>(bits));
}

// Highway's own conversions to 16 bits truncate on some targets, so these follow elements.hpp.
HWY_INLINE Ints half_bits(Ints bits) {
  const Ints magnitude = hn::And(bits, constant(0x7fffffff));
  const Ints odd = hn::And(hn::ShiftRight<13>(magnitude), constant(1));
  const Ints normal =
      hn::ShiftRight<13>(hn::Add(hn::Add(magnitude, constant(0xfff - kHalfRebias)), odd));
  const Floats shifted = hn::Add(hn::BitCast(kFloats, magnitude), hn::Set(kFloats, 0.5F));
  const Ints subnormal = hn::Sub(hn::BitCast(kInts, shifted), constant(0x3f000000));
  Ints half = hn::Min(normal, constant(0x7c00));
  half = hn::IfThenElse(hn::Lt(magnitude, constant(0x38800000)), subnormal, half);
  half = hn::IfThenElse(hn::Gt(magnitude, constant(kFloatInfinity)), constant(0x7e00), half);
  return hn::Or(half, hn::And(hn::ShiftRight<16>(bits), constant(0x8000)));
}

HWY_INLINE Ints bfloat_bits(Ints bits) {
  const Ints odd = hn::And(hn::ShiftRight<16>(bits), constant(1));
  const Ints rounded = hn::Add(hn::Add(bits, constant(0x7fff)), odd);
  return hn::And(hn::ShiftRight<16>(rounded), constant(0xffff));
}

template <class Out>
HWY_INLINE void store_floats(Floats values, Out* to) {
  if constexpr (std::is_same_v<Out, float>) {
    hn::StoreU(values, kFloats, to);
  } else {
    const hn::Rebind<std::uint16_t, FloatTag> narrow_tag;
    const Ints bits = hn::BitCast(kInts, values);
    const Ints narrowed = std::is_same_v<Out, Float16> ? half_bits(bits) : bfloat_bits(bits);
    hn::StoreU(hn::DemoteTo(narrow_tag, narrowed), narrow_tag, &to->bits);
  }
}

template <class In>
HWY_INLINE Floats normalize_floats(Floats values, Floats mean, Floats scale) {
  values = hn::Mul(hn::Sub(values, mean), scale);
  if constexpr (!std::is_same_v<In, float>) return values;
  return hn::IfThenElse(hn::Eq(values, values), values, hn::BitCast(kFloats, constant(kFloatNan)));
}

// It prefetches a line at a time, since a burst would stall the loop.
template <class In, class Out, bool kMirror, bool kEach>
void convert_stretch(const Stretch& stretch) {
  const Stretch own = stretch;  // a copy cannot alias the output
  const std::size_t lanes = hn::Lanes(kFloats);
  const Floats shared_mean = hn::Set(kFloats, *own.means);
  const Floats shared_scale = hn::Set(kFloats, *own.scales);
  // It is the input that runs backwards, since that is the more likely to be in the cache.
  const auto convert_at = [&](std::size_t to) HWY_ATTR {
    const std::size_t i = kMirror ? own.count - lanes - to : to;
    const Floats values =
        normalize_floats<In>(load_floats<In>(own.in + i * sizeof(In)),
                             kEach ? hn::LoadU(kFloats, own.means + i) : shared_mean,
                             kEach ? hn::LoadU(kFloats, own.scales + i) : shared_scale);
    store_floats(kMirror ? hn::Reverse(kFloats, values) : values,
                 reinterpret_cast<Out*>(own.out) + to);
  };

  __builtin_prefetch(own.coming + own.count * sizeof(In) - 1);
  constexpr std::size_t kLine = kCacheLine / sizeof(In);
  std::size_t i = 0;
  for (; i + kLine < own.count; i += kLine) {
    __builtin_prefetch(own.coming + i * sizeof(In));
    for (std::size_t within = 0; within < kLine; within += lanes) convert_at(i + within);
  }
  __builtin_prefetch(own.coming + i * sizeof(In));
  // The last vector overlaps the one before, so nothing outside the stretch is touched.
  for (; i + lanes < own.count; i += lanes) convert_at(i);
  convert_at(own.count - lanes);
}

template <class In, class Out, bool kMirror>
void convert_lines(const Stretch& first, std::size_t lines, std::size_t stride,
                   const float* masks) {
  const std::size_t lanes = hn::Lanes(kFloats);
  const std::size_t width = first.count;
  const Floats mean = hn::Set(kFloats, *first.means);
  const Floats scale = hn::Set(kFloats, *first.scales);
  const std::byte* in = first.in;
  const std::byte* coming = first.coming;
  auto* out = reinterpret_cast<Out*>(first.out);
  const auto convert_at = [&](std::size_t x) HWY_ATTR {
    Floats values = load_floats<In>(in + (kMirror ? width - lanes - x : x) * sizeof(In));
    if constexpr (kMirror) values = hn::Reverse(kFloats, values);
    values = hn::And(values, hn::LoadU(kFloats, masks + x));
    store_floats(normalize_floats<In>(values, mean, scale), out + x);
  };
  for (; lines > 0; --lines, in += stride, coming += stride, out += width) {
    __builtin_prefetch(coming);
    for (std::size_t x = 0; x < kWidestNarrowLine && x + lanes < width; x += lanes) convert_at(x);
    convert_at(width - lanes);
  }
}

template <class In, class Out>
Kernels kernels_between(bool each, bool mirror) {
  constexpr std::array kStretches = {
      convert_stretch<In, Out, false, false>, convert_stretch<In, Out, false, true>,
      convert_stretch<In, Out, true, false>, convert_stretch<In, Out, true, true>};
  return {hn::Lanes(kFloats), kStretches[(mirror ? 2 : 0) + (each ? 1 : 0)],
          mirror ? convert_lines<In, Out, true> : convert_lines<In, Out, false>};
}

template <class In>
Kernels kernels_from(DType out, bool each, bool mirror) {
  if (out == DType::f32) return kernels_between<In, float>(each, mirror);
  if (out == DType::f16) return kernels_between<In, Float16>(each, mirror);
  return out == DType::bf16 ? kernels_between<In, BFloat16>(each, mirror) : Kernels{};
}

Kernels choose_kernels(DType in, DType out, bool each, bool mirror) {
  if (in == DType::u8) return kernels_from<std::uint8_t>(out, each, mirror);
  if (in == DType::u16) return kernels_from<std::uint16_t>(out, each, mirror);
  if (in == DType::i16) return kernels_from<std::int16_t>(out, each, mirror);
  return in == DType::f32 ? kernels_from<float>(out, each, mirror) : Kernels{};
}

}  // namespace
}  // namespace stoker::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker {

HWY_EXPORT(choose_kernels);

Kernels find_kernels(DType in, DType out, bool each, bool mirror) {
  return HWY_DYNAMIC_DISPATCH(choose_kernels)(in, out, each, mirror);
}

}  // namespace stoker
#endif
