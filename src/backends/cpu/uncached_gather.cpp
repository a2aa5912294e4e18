#include "backends/cpu/uncached_gather.hpp"

#include <cstdint>
#include <cstring>

#include "core/cache_prefetch.hpp"
#include "core/gather.hpp"

// Highway compiles this file once for each instruction set.
#define HWY_TARGET_INCLUDE "backends/cpu/uncached_gather.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Only whole cache lines are streamed. A line that two rows share gets ordinary stores.
void stream_row(std::byte* out, const std::byte* row, std::size_t bytes) {
  const hn::CappedTag<std::uint8_t, kCacheLine> tag;
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(out) % kCacheLine;
  const std::size_t tail = bytes - (bytes - head) % kCacheLine;
  std::memcpy(out, row, head);
  for (std::size_t at = head; at < tail; at += hn::Lanes(tag)) {
    hn::Stream(hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(row + at)), tag,
               reinterpret_cast<std::uint8_t*>(out + at));
  }
  std::memcpy(out + tail, row + tail, bytes - tail);
}

void stream_rows(std::span<const std::byte* const> rows, std::size_t row_bytes, std::byte* out,
                 const std::byte* const* next_field) {
  if (hn::Lanes(hn::ScalableTag<std::uint8_t>()) < 32) {  // narrower vectors lose to memcpy
    return gather_rows(rows, row_bytes, out, next_field);
  }
  const RowPrefetcher prefetcher(rows, row_bytes, next_field);
  for (std::size_t i = 0; i < rows.size(); ++i, out += row_bytes) {
    prefetcher.before(i);
    if (rows[i] != out) stream_row(out, rows[i], row_bytes);
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace stoker::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker {

HWY_EXPORT(stream_rows);

void gather_rows_uncached(std::span<const std::byte* const> rows, std::size_t row_bytes,
                          std::byte* out, const std::byte* const* next_field) {
  constexpr std::size_t kNarrowestStreamed = 8 * kCacheLine;
  if (row_bytes < kNarrowestStreamed) {
    return gather_rows(rows, row_bytes, out, next_field);
  }
  HWY_DYNAMIC_DISPATCH(stream_rows)(rows, row_bytes, out, next_field);
}

}  // namespace stoker
#endif
