#include "backends/cpu/widen.hpp"

#include "core/cache_prefetch.hpp"
#include "core/elements.hpp"

// Highway compiles this file once for each instruction set.
#define HWY_TARGET_INCLUDE "backends/cpu/widen.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// In bytes. A ring of widened batches outgrows a core's own cache, so the stores miss too.
constexpr std::size_t kStoresAhead = 1024;

// `Out` has the sign of `In`, which gives the same bits as any type that holds the values.
template <class In, class Out>
void widen_stretch(const std::byte* in, const std::byte* coming, std::byte* out,
                   std::size_t count) {
  using Tag = hn::CappedTag<Out, kCacheLine / sizeof(Out)>;
  using Word = std::conditional_t<std::is_signed_v<In>, std::int32_t, std::uint32_t>;
  const std::size_t lanes = hn::Lanes(Tag());
  const auto widen_at = [&](std::size_t i) HWY_ATTR {
    const auto stored = hn::LoadU(hn::Rebind<In, Tag>(), reinterpret_cast<const In*>(in) + i);
    if constexpr (sizeof(In) < sizeof(Word) && sizeof(Word) < sizeof(Out)) {
      hn::StoreU(hn::PromoteTo(Tag(), hn::PromoteTo(hn::Rebind<Word, Tag>(), stored)), Tag(),
                 reinterpret_cast<Out*>(out) + i);
    } else {
      hn::StoreU(hn::PromoteTo(Tag(), stored), Tag(), reinterpret_cast<Out*>(out) + i);
    }
  };
  constexpr std::size_t kLine = kCacheLine / sizeof(In);
  std::size_t i = 0;
  for (; i + kLine <= count; i += kLine) {
    __builtin_prefetch(coming + i * sizeof(In));
    for (std::size_t within = 0; within < kLine; within += lanes) {
      __builtin_prefetch(out + (i + within) * sizeof(Out) + kStoresAhead, 1);
      widen_at(i + within);
    }
  }
  __builtin_prefetch(coming + i * sizeof(In));
  for (; i + lanes <= count; i += lanes) widen_at(i);
  for (; i < count; ++i) store(out + i * sizeof(Out), widen<Out>(load<In>(in + i * sizeof(In))));
}

template <class In>
Widener widener_from(DType out) {
  constexpr bool kSigned = std::is_signed_v<In>;
  if constexpr (sizeof(In) < 4) {
    using Word = std::conditional_t<kSigned, std::int32_t, std::uint32_t>;
    if (size_of(out) == 4) return widen_stretch<In, Word>;
  }
  return widen_stretch<In, std::conditional_t<kSigned, std::int64_t, std::uint64_t>>;
}

Widener choose_widener(DType in, DType out) {
  if (in == DType::u8) return widener_from<std::uint8_t>(out);
  if (in == DType::i8) return widener_from<std::int8_t>(out);
  if (in == DType::u16) return widener_from<std::uint16_t>(out);
  if (in == DType::i16) return widener_from<std::int16_t>(out);
  return in == DType::u32 ? widener_from<std::uint32_t>(out) : widener_from<std::int32_t>(out);
}

}  // namespace
}  // namespace stoker::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker {

HWY_EXPORT(choose_widener);

Widener find_widener(DType in, DType out) { return HWY_DYNAMIC_DISPATCH(choose_widener)(in, out); }

}  // namespace stoker
#endif
