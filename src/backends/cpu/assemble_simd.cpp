#include <algorithm>
#include <type_traits>

#include "backends/cpu/assemble.hpp"
#include "core/prefetch.hpp"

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

template <class In>
HWY_INLINE Floats normalize_floats(Floats values, Floats mean, Floats scale) {
  values = hn::Mul(hn::Sub(values, mean), scale);
  if constexpr (!std::is_same_v<In, float>) return values;
  return hn::IfThenElse(hn::Eq(values, values), values, hn::BitCast(kFloats, constant(kFloatNan)));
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

// Converts `count` neighbouring elements, and writes them backwards if `kMirror`. Meanwhile it
// prefetches as many from `coming`: a line at a time, since a burst would stall the loop.
template <class In, class Out, bool kMirror, bool kEach>
HWY_INLINE void convert_stretch(const std::byte* in, std::size_t count, Coefficients<kEach> by,
                                Out* HWY_RESTRICT out, const std::byte* coming) {
  __builtin_prefetch(coming + count * sizeof(In) - 1);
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
    const Floats values = normalize_floats<In>(load_floats<In>(in + i * sizeof(In)), mean, scale);
    if constexpr (kMirror) {
      store_floats(hn::Reverse(kFloats, values), out + count - lanes - i);
    } else {
      store_floats(values, out + i);
    }
  };
  constexpr std::size_t kLine = kCacheLine / sizeof(In);
  std::size_t i = 0;
  for (; i + kLine < count; i += kLine) {
    __builtin_prefetch(coming + i * sizeof(In));
    HWY_UNROLL(8)
    for (std::size_t within = 0; within < kLine; within += lanes) convert_at(i + within);
  }
  __builtin_prefetch(coming + i * sizeof(In));
  // The last vector overlaps the one before, so nothing outside the row is touched.
  for (; i + lanes < count; i += lanes) convert_at(i);
  convert_at(count - lanes);
}

template <class In, class Out, bool kEach>
HWY_INLINE void convert_row(const Recipe& recipe, const std::byte* in, Coefficients<kEach> by,
                            Out* out, const std::byte* coming) {
  const std::size_t stretch = kEach ? recipe.in_elements : recipe.sharing.value();
  for (std::size_t first = 0; first < recipe.in_elements; first += stretch, by = by.from(1)) {
    convert_stretch<In, Out, false>(in + first * sizeof(In), stretch, by, out + first,
                                    coming + first * sizeof(In));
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

// The same for elements [first, end) of a plane that has a single mean and scale. It may write a
// vector's worth from `first` on, as far as `room` allows.
template <class Out>
HWY_INLINE void pad_stretch(float blank, std::int32_t first, std::int32_t end, std::int32_t room,
                            Out* plane) {
  const auto lanes = static_cast<std::int32_t>(hn::Lanes(kFloats));
  for (; first < end && first + lanes <= room; first += lanes) {
    store_floats(hn::Set(kFloats, blank), plane + first);
  }
  for (; first < end; ++first) plane[first] = narrow<Out>(blank);
}

constexpr std::int32_t kWidestNarrowLine = 64;

// Short lines are mostly edges. So whole vectors are read, into the neighbouring lines if need be,
// and a mask turns what is padding into stored zeros.
template <class In, class Out, bool kMirror>
HWY_INLINE void convert_narrow_lines(const std::byte* in, std::size_t in_stride, std::size_t lines,
                                     std::size_t width, const float* masks, Coefficients<false> by,
                                     Out* HWY_RESTRICT out, const std::byte* coming) {
  const std::size_t lanes = hn::Lanes(kFloats);
  const Floats mean = hn::Set(kFloats, *by.means);
  const Floats scale = hn::Set(kFloats, *by.scales);
  for (; lines > 0; --lines, in += in_stride, coming += in_stride, out += width) {
    __builtin_prefetch(coming);
    const auto convert_at = [&](std::size_t x) HWY_ATTR {
      Floats values = load_floats<In>(in + (kMirror ? width - lanes - x : x) * sizeof(In));
      if constexpr (kMirror) values = hn::Reverse(kFloats, values);
      values = hn::And(values, hn::LoadU(kFloats, masks + x));
      store_floats(normalize_floats<In>(values, mean, scale), out + x);
    };
    HWY_UNROLL(8)
    for (std::size_t x = 0; x < kWidestNarrowLine; x += lanes) {
      if (x + lanes >= width) break;
      convert_at(x);
    }
    convert_at(width - lanes);
  }
}

// One picture, a plane at a time. Its lines [top, bottom) and columns [first, end) are not padding.
template <class In, class Out, bool kMirror>
class PictureConverter {
 public:
  HWY_INLINE PictureConverter(const Recipe& recipe, Window window, const std::byte* in,
                              const std::byte* coming)
      : recipe_(recipe),
        in_axes_(recipe.picture.in),
        window_(window),
        in_(in),
        coming_(coming),
        width_(recipe.picture.out.width),
        height_(recipe.picture.out.height),
        columns_(inside_columns(recipe.picture, window)),
        top_(columns_.first < columns_.end ? std::clamp(-window.top, 0, height_) : height_),
        bottom_(std::clamp(in_axes_.height - window.top, top_, height_)) {}

  HWY_INLINE void convert(Coefficients<true> by, Out* out) const {
    for (std::int32_t channel = 0; channel < recipe_.picture.channels; ++channel) {
      for (std::int32_t y = 0; y < height_; ++y, out += width_) {
        const bool inside = y >= top_ && y < bottom_;
        pad_line(recipe_, window_, channel, y, 0, inside ? columns_.first : columns_.end, out);
        pad_line(recipe_, window_, channel, y, columns_.end, width_, out);
        if (inside) convert_line(channel, y, by, out);
      }
    }
  }

  HWY_INLINE void convert(Coefficients<false> table, Out* out) const {
    const bool narrow_lines = width_ <= std::min(kWidestNarrowLine, in_axes_.width) &&
                              width_ >= static_cast<std::int32_t>(hn::Lanes(kFloats));
    std::array<float, kWidestNarrowLine> masks;
    for (std::int32_t x = 0; x < kWidestNarrowLine; ++x) {
      masks[x] = same_bits<float>(x >= columns_.first && x < columns_.end ? ~0U : 0U);
    }
    for (std::int32_t channel = 0; channel < recipe_.picture.channels; ++channel) {
      convert_plane(channel, table.from(recipe_.sharing.divide(in_axes_.index(channel, 0, 0))),
                    narrow_lines ? masks.data() : nullptr, out + channel * height_ * width_);
    }
  }

 private:
  template <bool kEach>
  HWY_INLINE void convert_line(std::int32_t channel, std::int32_t y, Coefficients<kEach> by,
                               Out* line) const {
    const std::size_t source = in_axes_.index(channel, window_.top + y, std::max(window_.left, 0));
    convert_stretch<In, Out, kMirror>(in_ + source * sizeof(In), columns_.end - columns_.first,
                                      by.from(kEach ? source : 0), line + columns_.first,
                                      coming_ + source * sizeof(In));
  }

  HWY_INLINE void convert_plane(std::int32_t channel, Coefficients<false> by, const float* masks,
                                Out* out) const {
    // Only a sample's very first and last lines have no neighbour to read into.
    const bool to_the_end =
        channel + 1 == recipe_.picture.channels && window_.top + bottom_ == in_axes_.height;
    const std::int32_t narrow_end = masks == nullptr ? 0 : bottom_ - (to_the_end ? 1 : 0);
    const float blank = normalize(0.0F, *by.means, *by.scales);
    const std::int32_t size = height_ * width_;
    std::int32_t written = 0;
    for (std::int32_t y = top_; y < bottom_;) {
      if (y < narrow_end && (channel > 0 || window_.top + y > 0)) {
        const std::size_t offset =
            in_axes_.index(channel, window_.top + y, window_.left) * sizeof(In);
        pad_stretch(blank, written, y * width_, size, out);
        convert_narrow_lines<In, Out, kMirror>(in_ + offset, in_axes_.row_stride * sizeof(In),
                                               narrow_end - y, width_, masks, by, out + y * width_,
                                               coming_ + offset);
        y = narrow_end;
        written = y * width_;
      } else {
        pad_stretch(blank, written, y * width_ + columns_.first, size, out);
        convert_line(channel, y, by, out + y * width_);
        written = y++ * width_ + columns_.end;
      }
    }
    pad_stretch(blank, written, size, size, out);
  }

  const Recipe& recipe_;
  Axes in_axes_;
  Window window_;
  const std::byte* in_;
  const std::byte* coming_;
  std::int32_t width_;
  std::int32_t height_;
  InsideColumns columns_;
  std::int32_t top_;
  std::int32_t bottom_;
};

template <class In, class Out, bool kEach>
void convert_rows(const Recipe& recipe, const HostRows& rows) {
  const Coefficients<kEach> table{static_cast<const float*>(recipe.means),
                                  static_cast<const float*>(recipe.scales)};
  const RowPrefetcher prefetcher(rows.stored, recipe.in_bytes, rows.next_field);
  auto* out = reinterpret_cast<Out*>(rows.out);
  for (std::size_t i = 0; i < rows.stored.size(); ++i, out += recipe.out_elements) {
    const std::byte* const coming = prefetcher.coming(i);
    if (recipe.kind == Recipe::Kind::convert) {
      convert_row<In>(recipe, rows.stored[i], table, out, coming);
      continue;
    }
    const Window window = recipe.picture.window_at(
        rows.augmentation_key, rows.first_position + static_cast<std::int64_t>(i));
    if (window.flipped) {
      PictureConverter<In, Out, true>(recipe, window, rows.stored[i], coming).convert(table, out);
    } else {
      PictureConverter<In, Out, false>(recipe, window, rows.stored[i], coming).convert(table, out);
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

}  // namespace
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
