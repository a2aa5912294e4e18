#include "backends/cpu/kernels.hpp"

#include <algorithm>
#include <cstring>

// Highway compiles this file once for each instruction set.
#define HWY_TARGET_INCLUDE "backends/cpu/pixel_copy.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag>
HWY_INLINE hn::Vec<Tag> reversed(Tag tag, hn::Vec<Tag> v) {
  if constexpr (sizeof(hn::TFromD<Tag>) > 1) {
    return hn::Reverse(tag, v);
  } else {  // Highway 1.0.3 cannot reverse bytes.
    const auto last = hn::Set(tag, static_cast<std::uint8_t>(hn::Lanes(tag) - 1));
    return hn::TableLookupBytes(v, hn::Sub(last, hn::Iota(tag, 0)));
  }
}

// One vector of pixels. kIn and kOut count the interleaved channels of each side; 1 is planar.
template <int kIn, int kOut, class Tag, class T>
HWY_INLINE void move_pixels(Tag tag, const T* in, std::ptrdiff_t in_plane, T* out,
                            std::ptrdiff_t out_plane, bool mirror) {
  if (kIn == kOut && !mirror) {
    std::memcpy(out, in, kIn * hn::Lanes(tag) * sizeof(T));
    return;
  }
  // Stored rows have any alignment, and emulated vectors read interleaved elements in place.
  [[maybe_unused]] T aligned[kIn * kNarrowestPatch];
  if constexpr (kIn > 1 && (HWY_TARGET == HWY_EMU128 || HWY_TARGET == HWY_SCALAR)) {
    std::memcpy(aligned, static_cast<const void*>(in), kIn * hn::Lanes(tag) * sizeof(T));
    in = aligned;
  }
  auto a = hn::LoadU(tag, in);
  auto b = a;
  auto c = a;
  auto d = a;
  if constexpr (kIn == 1 && kOut > 1) b = hn::LoadU(tag, in + in_plane);
  if constexpr (kIn == 1 && kOut > 2) c = hn::LoadU(tag, in + 2 * in_plane);
  if constexpr (kIn == 1 && kOut > 3) d = hn::LoadU(tag, in + 3 * in_plane);
  if constexpr (kIn == 2) hn::LoadInterleaved2(tag, in, a, b);
  if constexpr (kIn == 3) hn::LoadInterleaved3(tag, in, a, b, c);
  if constexpr (kIn == 4) hn::LoadInterleaved4(tag, in, a, b, c, d);
  if (mirror) {
    a = reversed(tag, a), b = reversed(tag, b), c = reversed(tag, c), d = reversed(tag, d);
  }
  if constexpr (kOut == 1) hn::StoreU(a, tag, out);
  if constexpr (kOut == 1 && kIn > 1) hn::StoreU(b, tag, out + out_plane);
  if constexpr (kOut == 1 && kIn > 2) hn::StoreU(c, tag, out + 2 * out_plane);
  if constexpr (kOut == 1 && kIn > 3) hn::StoreU(d, tag, out + 3 * out_plane);
  if constexpr (kOut == 2) hn::StoreInterleaved2(a, b, tag, out);
  if constexpr (kOut == 3) hn::StoreInterleaved3(a, b, c, tag, out);
  if constexpr (kOut == 4) hn::StoreInterleaved4(a, b, c, d, tag, out);
}

template <class T, int kIn, int kOut>
void move_patch(const Picture& picture, const Patch& patch) {
  constexpr int kChannels = std::max(kIn, kOut);
  // Wider vectors are slower here, since nearly every one straddles two cache lines.
  const hn::CappedTag<T, std::min<std::size_t>(kNarrowestPatch, 32 / sizeof(T))> tag;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(tag));
  const Patch own = patch;  // a copy cannot alias the output
  const Axes from = picture.in;
  const Axes to = picture.out;
  const std::ptrdiff_t last = own.width - lanes;
  for (std::int32_t plane = 0; plane < picture.channels; plane += kChannels) {
    const T* in = reinterpret_cast<const T*>(own.in) + from.index(plane, 0, 0);
    const T* coming = reinterpret_cast<const T*>(own.coming) + from.index(plane, 0, 0);
    T* out = reinterpret_cast<T*>(own.out) + to.index(plane, 0, 0);
    for (std::int32_t y = 0; y < own.lines; ++y) {
      // The last vector overlaps the one before, so nothing outside the patch is touched.
      for (std::ptrdiff_t x = 0;; x = std::min(x + lanes, last)) {
        for (std::ptrdiff_t c = 0; c < kChannels; ++c) {
          __builtin_prefetch(coming + x * kIn + c * (kIn == 1 ? from.channel_stride : lanes));
        }
        move_pixels<kIn, kOut>(tag, in + (own.mirror ? last - x : x) * kIn, from.channel_stride,
                               out + x * kOut, to.channel_stride, own.mirror);
        if (x == last) break;
      }
      in += from.row_stride, coming += from.row_stride, out += to.row_stride;
    }
  }
}

template <class T, int kChannels = 4>
Mover mover_of(const Picture& picture) {
  const bool in = picture.in.column_stride > 1;
  const bool out = picture.out.column_stride > 1;
  if constexpr (kChannels == 1) {
    return in || out ? nullptr : move_patch<T, 1, 1>;
  } else {
    if (picture.channels != kChannels || !(in || out)) return mover_of<T, kChannels - 1>(picture);
    if (in && out) return move_patch<T, kChannels, kChannels>;
    return in ? move_patch<T, kChannels, 1> : move_patch<T, 1, kChannels>;
  }
}

Mover choose_mover(const Picture& picture, std::size_t size) {
  if (size == 1) return mover_of<std::uint8_t>(picture);
  if (size == 2) return mover_of<std::uint16_t>(picture);
  return size == 4 ? mover_of<std::uint32_t>(picture) : mover_of<std::uint64_t>(picture);
}

}  // namespace
}  // namespace stoker::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker {

HWY_EXPORT(choose_mover);

Mover find_mover(const Picture& picture, std::size_t size) {
  return HWY_DYNAMIC_DISPATCH(choose_mover)(picture, size);
}

}  // namespace stoker
#endif
