#include "core/row_source.hpp"

#include "core/messages.hpp"

namespace stoker {

std::string RowSource::title() const {
  const std::string description = describe();
  return description.substr(0, description.find('\n'));
}

std::string RowSource::origin(std::int64_t row) const {
  return formatted("{}, sample {}", title(), row);
}

void RowSource::lie_over(const RowSource& base, int levels) {
  // A read goes down through them all, on a stack of 8 MiB.
  constexpr int kMaxDepth = 2048;
  depth_ = std::max(depth_, base.depth_ + levels);
  augments_ = std::max(augments_, base.augments_);
  has_pictures_ |= base.has_pictures_;
  if (gaps_ == 0) gaps_ = base.gaps_;
  if (depth_ <= kMaxDepth) return;
  throw option_error(
      "views lie more than the limit of {} deep, one over another. Keep the parts in a list and "
      "concat them once, or choose the rows with one subset.",
      kMaxDepth);
}

std::unique_ptr<Reader> RandomAccessSource::open(const Access& /*access*/) const {
  return std::make_unique<StatelessReader<RandomAccessSource>>(*this);
}

}  // namespace stoker
