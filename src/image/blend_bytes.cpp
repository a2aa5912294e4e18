#include "image/blend_bytes.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "transform/resizing.hpp"

// Highway compiles this file once for each instruction set.
#define HWY_TARGET_INCLUDE "image/blend_bytes.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag>
HWY_INLINE hn::Vec<Tag> half_a_unit(Tag tag) {
  return hn::Set(tag, 1 << (kWeightBits - 1));
}

template <class Tag>
HWY_INLINE void store_sum(Tag /*tag*/, hn::Vec<Tag> sum, std::uint8_t* out) {
  const hn::Rebind<std::uint8_t, Tag> bytes;
  hn::StoreU(hn::DemoteTo(bytes, hn::ShiftRight<kWeightBits>(sum)), bytes, out);
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> add_tap(Tag tag, hn::Vec<Tag> sum, const std::uint8_t* values,
                                hn::Vec<Tag> weight) {
  const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, Tag>(), values);
  return hn::Add(sum, hn::Mul(hn::PromoteTo(tag, bytes), weight));
}

// `columns` has the four quads of each stored column side by side, so a tap is one load.
template <int kTaps>
void blend_columns(const std::uint8_t* columns, const TapTable& table, std::uint8_t* out) {
  constexpr std::size_t kColumnBytes = 4 * kLinesTogether;
  const hn::CappedTag<std::int32_t, kColumnBytes> tag;
  const std::int32_t taps = kTaps > 0 ? kTaps : table.taps;
  const std::int32_t* weights = table.weights;
  for (const std::int32_t first : table.firsts) {
    for (std::size_t lane = 0; lane < kColumnBytes; lane += hn::Lanes(tag)) {
      const std::uint8_t* values = columns + first * kColumnBytes + lane;
      auto sum = half_a_unit(tag);
      for (std::int32_t tap = 0; tap < taps; ++tap, values += kColumnBytes) {
        sum = add_tap(tag, sum, values, hn::Set(tag, weights[tap]));
      }
      store_sum(tag, sum, out + lane);
    }
    weights += taps;
    out += kColumnBytes;
  }
}

void across(const std::uint32_t* const* lines, std::size_t width, const TapTable& table,
            std::uint32_t* room, std::uint32_t* out, std::size_t out_stride) {
  const hn::CappedTag<std::uint32_t, kQuadsTogether> tag;
  const std::size_t lanes = hn::Lanes(tag);
  std::uint32_t* const blended = room;
  std::uint32_t* const columns = room + kLinesTogether * out_stride;
  const std::array in{lines[0], lines[1], lines[2], lines[3]};  // a copy cannot alias the output
  const std::ptrdiff_t ahead = kLinesTogether * (in[1] - in[0]);
  // The last vector overlaps the one before.
  for (std::size_t next = 0; next < width && width >= lanes; next += lanes) {
    const std::size_t x = std::min(next, width - lanes);
    for (const std::uint32_t* line : in) __builtin_prefetch(line + x + ahead);
    hn::StoreInterleaved4(hn::LoadU(tag, in[0] + x), hn::LoadU(tag, in[1] + x),
                          hn::LoadU(tag, in[2] + x), hn::LoadU(tag, in[3] + x), tag,
                          columns + kLinesTogether * x);
  }
  for (std::size_t i = 0; i < kLinesTogether * width && width < lanes; ++i) {
    columns[i] = in[i % kLinesTogether][i / kLinesTogether];
  }

  constexpr std::array kLoops{blend_columns<0>, blend_columns<1>, blend_columns<2>,
                              blend_columns<3>, blend_columns<4>, blend_columns<5>};
  kLoops[table.taps < std::ssize(kLoops) ? table.taps : 0](
      reinterpret_cast<const std::uint8_t*>(columns), table,
      reinterpret_cast<std::uint8_t*>(blended));

  for (std::size_t x = 0; x < out_stride; x += lanes) {
    hn::Vec<decltype(tag)> a;
    hn::Vec<decltype(tag)> b;
    hn::Vec<decltype(tag)> c;
    hn::Vec<decltype(tag)> d;
    hn::LoadInterleaved4(tag, blended + kLinesTogether * x, a, b, c, d);
    hn::StoreU(a, tag, out + x);
    hn::StoreU(b, tag, out + out_stride + x);
    hn::StoreU(c, tag, out + 2 * out_stride + x);
    hn::StoreU(d, tag, out + 3 * out_stride + x);
  }
}

template <int kChannel, class Tag>
HWY_INLINE hn::Vec<Tag> add_channel(Tag tag, hn::Vec<Tag> sum, hn::Vec<Tag> quads,
                                    hn::Vec<Tag> weight) {
  const auto values = hn::And(hn::ShiftRight<8 * kChannel>(quads), hn::Set(tag, 0xff));
  return hn::Add(sum, hn::Mul(values, weight));
}

// One vector of pixels.
template <int kPlanes, class Tag>
HWY_INLINE void blend_rows(Tag tag, QuadLines lines, std::size_t y,
                           std::span<const std::int32_t> weights, std::uint8_t* out,
                           std::ptrdiff_t plane_stride) {
  auto a = half_a_unit(tag);
  auto b = a;
  auto c = a;
  auto d = a;
  for (const std::int32_t each : weights) {
    const auto pixels = hn::LoadU(tag, reinterpret_cast<const std::int32_t*>(lines.at(y++)));
    const auto weight = hn::Set(tag, each);
    a = add_channel<0>(tag, a, pixels, weight);
    if constexpr (kPlanes > 1) b = add_channel<1>(tag, b, pixels, weight);
    if constexpr (kPlanes > 2) c = add_channel<2>(tag, c, pixels, weight);
    if constexpr (kPlanes > 3) d = add_channel<3>(tag, d, pixels, weight);
  }
  store_sum(tag, a, out);
  if constexpr (kPlanes > 1) store_sum(tag, b, out + plane_stride);
  if constexpr (kPlanes > 2) store_sum(tag, c, out + 2 * plane_stride);
  if constexpr (kPlanes > 3) store_sum(tag, d, out + 3 * plane_stride);
}

template <int kPlanes>
void down_to(QuadLines lines, TapTable table, Planes out) {
  const hn::CappedTag<std::int32_t, kQuadsTogether> tag;
  const std::size_t width = out.width;
  const auto from_column = [&](std::size_t x) {
    return QuadLines{lines.start + x, lines.stride, lines.mask};
  };
  std::span<const std::int32_t> weights(table.weights, table.taps);
  for (const std::int32_t first : table.firsts) {
    std::size_t x = 0;
    for (; x + hn::Lanes(tag) <= width; x += hn::Lanes(tag)) {
      blend_rows<kPlanes>(tag, from_column(x), first, weights, out.start + x, out.plane_stride);
    }
    if (x < width) {
      std::array<std::uint8_t, kPlanes * kQuadsTogether> last;
      blend_rows<kPlanes>(tag, from_column(x), first, weights, last.data(), kQuadsTogether);
      for (std::ptrdiff_t plane = 0; plane < kPlanes; ++plane) {
        std::memcpy(out.start + plane * out.plane_stride + x, &last[plane * kQuadsTogether],
                    width - x);
      }
    }
    weights = {weights.data() + table.taps, weights.size()};
    out.start += out.row_stride;
  }
}

void down(const QuadLines& lines, const TapTable& table, const Planes& out) {
  constexpr std::array kLoops{down_to<1>, down_to<2>, down_to<3>, down_to<4>};
  kLoops[out.count - 1](lines, table, out);
}

// Whole vectors of pixels. Returns how many it has done.
std::size_t gather(const std::uint8_t* in, std::ptrdiff_t plane_stride, std::size_t stride,
                   std::int32_t channels, std::size_t width, std::uint32_t* out) {
  const hn::CappedTag<std::uint8_t, 32> tag;
  const bool triples = channels == 3 && stride == 3 && plane_stride == 1;
  if (!triples && stride != 1) return 0;
  const auto plane = [&](std::int32_t channel) {
    return in + (channel < channels ? channel : 0) * plane_stride;
  };
  std::size_t x = 0;
  for (; x + hn::Lanes(tag) <= width; x += hn::Lanes(tag)) {
    auto a = hn::LoadU(tag, in + x);
    auto b = a;
    auto c = a;
    auto d = a;
    if (triples) {
      hn::LoadInterleaved3(tag, in + 3 * x, a, b, c);
    } else {
      b = hn::LoadU(tag, plane(1) + x);
      c = hn::LoadU(tag, plane(2) + x);
      d = hn::LoadU(tag, plane(3) + x);
    }
    hn::StoreInterleaved4(a, b, c, d, tag, reinterpret_cast<std::uint8_t*>(out + x));
  }
  return x;
}

}  // namespace
}  // namespace stoker::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker {

HWY_EXPORT(gather);
HWY_EXPORT(across);
HWY_EXPORT(down);

void gather_quads(const std::uint8_t* in, std::ptrdiff_t channel_stride,
                  std::ptrdiff_t column_stride, std::int32_t channels,
                  std::span<std::uint32_t> out) {
  auto x = static_cast<std::ptrdiff_t>(HWY_DYNAMIC_DISPATCH(gather)(
      in, channel_stride, column_stride, channels, out.size(), out.data()));
  for (; x < std::ssize(out); ++x) {
    std::uint32_t quad = 0;
    for (std::int32_t channel = 0; channel < channels; ++channel) {
      quad |= std::uint32_t{in[x * column_stride + channel * channel_stride]} << 8 * channel;
    }
    out[x] = quad;
  }
}

void blend_across(const std::uint32_t* const* lines, std::size_t width, const TapTable& table,
                  std::uint32_t* room, std::uint32_t* out, std::size_t out_stride) {
  HWY_DYNAMIC_DISPATCH(across)(lines, width, table, room, out, out_stride);
}

void blend_down(const QuadLines& lines, const TapTable& table, const Planes& out) {
  HWY_DYNAMIC_DISPATCH(down)(lines, table, out);
}

}  // namespace stoker
#endif
