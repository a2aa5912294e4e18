#include <cmath>

#include "core/elements.hpp"
#include "core/messages.hpp"
#include "dataset/internals.hpp"
#include "stoker/transform.hpp"
#include "transform/field_transform.hpp"

namespace stoker {
namespace {

// Sums about the first value seen, so that a large mean does not swallow a small deviation.
class Moments {
 public:
  void add(double value) {
    if (!std::isfinite(value)) return;
    if (count_ == 0) origin_ = value;
    const double offset = value - origin_;
    count_ += 1;
    sum_ += offset;
    squares_ += offset * offset;
  }

  [[nodiscard]] double mean() const { return count_ > 0 ? origin_ + sum_ / count_ : 0; }

  [[nodiscard]] double deviation() const {
    const double variance = count_ > 0 ? (squares_ - sum_ * sum_ / count_) / count_ : 0;
    return variance > 0 ? std::sqrt(variance) : 0;
  }

 private:
  double origin_ = 0;
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

}  // namespace

Transform standardize(const Dataset& data, std::optional<Layout> stored_layout) {
  const std::size_t index = require_field(data.schema(), "data", "standardize");
  const Field& field = data.schema()[index];
  require_plain_layout(field, stored_layout);
  const Channels channels = channels_of(field, stored_layout.value_or(Layout::chw));
  std::vector<Moments> moments(channels.count);
  bool empty = true;
  for_each_chunk(data, [&](const ColumnSet& columns, std::size_t rows) {
    empty = false;
    visit_dtype(field.dtype, [&]<class T>(T) {
      const std::byte* const end = columns.at(index, rows);
      for (const std::byte* at = columns.at(index, 0); at < end;) {
        for (Moments& channel : moments) {
          for (std::int64_t i = 0; i < channels.run; ++i, at += sizeof(T)) {
            channel.add(widen<double>(load<T>(at)));
          }
        }
      }
    });
  });
  if (empty) throw data_error("standardize: {} has no samples to measure.", title_of(data));

  Transform transform{.stored_layout = stored_layout};
  for (const Moments& channel : moments) {
    transform.mean.push_back(channel.mean());
    transform.scale.push_back(channel.deviation() > 0 ? 1 / channel.deviation() : 1);
  }
  return transform;
}

}  // namespace stoker
