#include "sources/text/records.hpp"

// Highway compiles this file once for each instruction set.
#define HWY_TARGET_INCLUDE "sources/text/line_search.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

std::size_t find_special(std::string_view text, std::size_t at) {
  const hn::ScalableTag<std::uint8_t> tag;
  for (; at + hn::Lanes(tag) <= text.size(); at += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text.data()) + at);
    const auto line_end =
        hn::Or(hn::Eq(bytes, hn::Set(tag, '\n')), hn::Eq(bytes, hn::Set(tag, '\r')));
    const auto found = hn::FindFirstTrue(tag, hn::Or(line_end, hn::Eq(bytes, hn::Set(tag, '"'))));
    if (found >= 0) return at + found;
  }
  while (at < text.size() && text[at] != '\n' && text[at] != '\r' && text[at] != '"') ++at;
  return at;
}

}  // namespace
}  // namespace stoker::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker {

HWY_EXPORT(find_special);

std::size_t find_line_end_or_quote(std::string_view text, std::size_t from) {
  return HWY_DYNAMIC_DISPATCH(find_special)(text, from);
}

}  // namespace stoker
#endif
