#include <cmath>

#include "core/elements.hpp"
#include "core/messages.hpp"
#include "dataset/internals.hpp"
#include "stoker/transform.hpp"
#include "transform/field_transform.hpp"

namespace stoker {
namespace {

// Sums about the first value seen, so that a large mean does not swallow a small deviation.
struct Moments {
  double origin = 0;
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(double value) {
    if (!std::isfinite(value)) return;
    if (count++ == 0) origin = value;
    sum += value - origin;
    squares += (value - origin) * (value - origin);
  }
};

}  // namespace

Transform standardize(const Dataset& data, std::optional<Layout> stored_layout) {
  const std::size_t index = require_field(data.schema(), "data", "standardize");
  const Field& field = data.schema()[index];
  require_plain_layout(field, stored_layout);
  const Channels channels = channels_of(field, stored_layout.value_or(Layout::chw));
  std::vector<Moments> moments(channels.count);
  const std::int64_t rows = for_each_chunk(data, [&](const Chunk& chunk) {
    visit_dtype(field.dtype, [&]<class T>(T) {
      const std::byte* const end = chunk.columns.at(index, chunk.rows);
      for (const std::byte* at = chunk.columns.at(index, 0); at < end;) {
        for (Moments& channel : moments) {
          for (std::int64_t i = 0; i < channels.run; ++i, at += sizeof(T)) {
            channel.add(widen<double>(load<T>(at)));
          }
        }
      }
    });
  });
  if (rows == 0) throw data_error("standardize: {} has no samples to measure.", title_of(data));

  Transform transform{.stored_layout = stored_layout};
  for (const auto& [origin, count, sum, squares] : moments) {
    const double variance = count > 0 ? (squares - sum * sum / count) / count : 0;
    transform.mean.push_back(count > 0 ? origin + sum / count : 0);
    transform.scale.push_back(variance > 0 ? 1 / std::sqrt(variance) : 1);
  }
  return transform;
}

}  // namespace stoker
