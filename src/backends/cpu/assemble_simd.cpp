#include <algorithm>
#include <type_traits>

#include "backends/cpu/assemble.hpp"
#include "core/locating_source.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/assemble_simd.cpp"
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

// The means and scales of a stretch of stored elements: one pair for all, or one for each.
template <bool kEach>
struct Coefficients {
  const float* means;
  const float* scales;

  [[nodiscard]] HWY_INLINE Coefficients from(std::size_t entry) const {
    return {means + entry, scales + entry};
  }
};

// Converts `count` neighbouring elements, and writes them backwards if `kMirror`.
template <class In, class Out, bool kMirror, bool kEach>
HWY_INLINE void convert_stretch(const std::byte* in, std::size_t count, Coefficients<kEach> by,
                                Out* HWY_RESTRICT out) {
  const std::size_t lanes = hn::Lanes(kFloats);
  if (count < lanes) {
    for (std::size_t i = 0; i < count; ++i) {
      const auto value = widen<float>(load<In>(in + i * sizeof(In)));
      out[kMirror ? count - 1 - i : i] =
          narrow<Out>(normalize(value, by.means[kEach ? i : 0], by.scales[kEach ? i : 0]));
    }
    return;
  }
  const Floats shared_mean = hn::Set(kFloats, *by.means);
  const Floats shared_scale = hn::Set(kFloats, *by.scales);
  const auto convert_at = [&](std::size_t i) HWY_ATTR {
    const Floats mean = kEach ? hn::LoadU(kFloats, by.means + i) : shared_mean;
    const Floats scale = kEach ? hn::LoadU(kFloats, by.scales + i) : shared_scale;
    Floats values = hn::Mul(hn::Sub(load_floats<In>(in + i * sizeof(In)), mean), scale);
    if constexpr (std::is_same_v<In, float>) {
      values =
          hn::IfThenElse(hn::Eq(values, values), values, hn::BitCast(kFloats, constant(kFloatNan)));
    }
    if constexpr (kMirror) {
      store_floats(hn::Reverse(kFloats, values), out + count - lanes - i);
    } else {
      store_floats(values, out + i);
    }
  };
  // The last vector overlaps the one before, so nothing outside the row is touched.
  for (std::size_t i = 0; i + lanes < count; i += lanes) convert_at(i);
  convert_at(count - lanes);
}

template <class In, class Out, bool kEach>
HWY_INLINE void convert_row(const Recipe& recipe, const std::byte* in, Coefficients<kEach> by,
                            Out* out) {
  const std::size_t stretch = kEach ? recipe.in_elements : recipe.sharing.value();
  for (std::size_t first = 0; first < recipe.in_elements; first += stretch, by = by.from(1)) {
    convert_stretch<In, Out, false>(in + first * sizeof(In), stretch, by, out + first);
  }
}

// Writes what a stored zero becomes to the columns [first, end) of a line.
template <class Out>
HWY_INLINE void pad_line(const Recipe& recipe, Window window, std::int32_t channel, std::int32_t y,
                         std::int32_t first, std::int32_t end, Out* line) {
  for (std::int32_t x = first; x < end; ++x) {
    const std::uint32_t entry =
        recipe.sharing.divide(recipe.picture.origin_of(window, channel, y, x).index);
    line[x] = narrow<Out>(normalize(0.0F, static_cast<const float*>(recipe.means)[entry],
                                    static_cast<const float*>(recipe.scales)[entry]));
  }
}

// The same for all of a plane that has a single mean and scale.
template <class Out>
HWY_INLINE void pad_plane(Coefficients<false> by, std::size_t count, Out* plane) {
  const float blank = normalize(0.0F, *by.means, *by.scales);
  std::size_t i = 0;
  for (; i + hn::Lanes(kFloats) <= count; i += hn::Lanes(kFloats)) {
    store_floats(hn::Set(kFloats, blank), plane + i);
  }
  for (; i < count; ++i) plane[i] = narrow<Out>(blank);
}

template <class In, class Out, bool kMirror, bool kEach>
HWY_INLINE void convert_picture(const Recipe& recipe, Window window, const std::byte* in,
                                Coefficients<kEach> table, Out* out) {
  const Picture& picture = recipe.picture;
  const std::int32_t width = picture.out.width;
  const std::int32_t height = picture.out.height;
  const std::int32_t in_stride = picture.in.row_stride;
  const auto [first, end] = inside_columns(picture, window);
  const std::int32_t top = first < end ? std::clamp(-window.top, 0, height) : height;
  const std::int32_t bottom = std::clamp(picture.in.height - window.top, top, height);

  for (std::int32_t channel = 0; channel < picture.channels; ++channel, out += height * width) {
    const auto by = table.from(kEach ? 0 : recipe.sharing.divide(picture.in.index(channel, 0, 0)));
    if constexpr (kEach) {
      for (std::int32_t y = 0; y < height; ++y) {
        const bool inside = y >= top && y < bottom;
        pad_line(recipe, window, channel, y, 0, inside ? first : end, out + y * width);
        pad_line(recipe, window, channel, y, end, width, out + y * width);
      }
    } else if ((end - first) * (bottom - top) < height * width) {
      pad_plane(by, height * width, out);
    }
    std::int32_t source = picture.in.index(channel, window.top + top, std::max(window.left, 0));
    for (std::int32_t y = top; y < bottom; ++y, source += in_stride) {
      convert_stretch<In, Out, kMirror>(in + source * sizeof(In), end - first,
                                        by.from(kEach ? source : 0), out + y * width + first);
    }
  }
}

template <class In, class Out, bool kEach>
void convert_rows(const Recipe& recipe, const HostRows& rows) {
  const Coefficients<kEach> table{static_cast<const float*>(recipe.means),
                                  static_cast<const float*>(recipe.scales)};
  const RowPrefetcher prefetcher(rows.stored, recipe.in_bytes);
  auto* out = reinterpret_cast<Out*>(rows.out);
  for (std::size_t i = 0; i < rows.stored.size(); ++i, out += recipe.out_elements) {
    prefetcher.before(i);
    if (recipe.kind == Recipe::Kind::convert) {
      convert_row<In>(recipe, rows.stored[i], table, out);
      continue;
    }
    const Window window = recipe.picture.window_at(
        rows.augmentation_key, rows.first_position + static_cast<std::int64_t>(i));
    if (window.flipped) {
      convert_picture<In, Out, true>(recipe, window, rows.stored[i], table, out);
    } else {
      convert_picture<In, Out, false>(recipe, window, rows.stored[i], table, out);
    }
  }
}

using Converter = void (*)(const Recipe&, const HostRows&);

template <class In, bool kEach>
Converter converter_to(DType out) {
  if (out == DType::f32) return convert_rows<In, float, kEach>;
  if (out == DType::f16) return convert_rows<In, Float16, kEach>;
  return out == DType::bf16 ? convert_rows<In, BFloat16, kEach> : nullptr;
}

template <bool kEach>
Converter converter_between(DType in, DType out) {
  if (in == DType::u8) return converter_to<std::uint8_t, kEach>(out);
  if (in == DType::u16) return converter_to<std::uint16_t, kEach>(out);
  if (in == DType::i16) return converter_to<std::int16_t, kEach>(out);
  return in == DType::f32 ? converter_to<float, kEach>(out) : nullptr;
}

}  // namespace

bool try_assemble(const Recipe& recipe, const HostRows& rows) {
  const Picture& picture = recipe.picture;
  const bool interleaved = picture.in.column_stride > 1 || picture.out.column_stride > 1;
  if (recipe.exact || interleaved) return false;
  const Converter convert = recipe.sharing.value() == 1
                                ? converter_between<true>(recipe.in, recipe.out)
                                : converter_between<false>(recipe.in, recipe.out);
  if (convert != nullptr) convert(recipe, rows);
  return convert != nullptr;
}

}  // namespace stoker::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker {

HWY_EXPORT(try_assemble);

bool assemble_with_simd(const Recipe& recipe, const HostRows& rows) {
  return HWY_DYNAMIC_DISPATCH(try_assemble)(recipe, rows);
}

}  // namespace stoker
#endif
