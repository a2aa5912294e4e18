#include <cmath>

#include "core/elements.hpp"
#include "core/messages.hpp"
#include "core/sequences.hpp"
#include "dataset/internals.hpp"
#include "image/picture_store.hpp"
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

// `bytes` are whole samples, in which each channel in turn has `run` elements.
void measure(std::span<const std::byte> bytes, DType dtype, std::int64_t run,
             std::vector<Moments>& channels) {
  visit_dtype(dtype, [&]<class T>(T) {
    for (const std::byte* at = bytes.data(); at < bytes.data() + bytes.size();) {
      for (Moments& channel : channels) {
        for (std::int64_t i = 0; i < run; ++i, at += sizeof(T)) {
          channel.add(widen<double>(load<T>(at)));
        }
      }
    }
  });
}

}  // namespace

Transform standardize(const Dataset& data, std::optional<Layout> stored_layout) {
  return detail::standardize(data, stored_layout, {});
}

Transform detail::standardize(const Dataset& data, std::optional<Layout> stored_layout,
                              const Progress& progress) {
  const std::size_t index = require_field(data.schema(), "data", "standardize");
  const bool of_items = is_sequence(data.schema()[index]);
  const Field field = of_items ? item_of(data.schema()[index]) : data.schema()[index];
  require_plain_layout(field, stored_layout);
  const Channels channels = is_variable(field)
                                ? Channels{field.shape[0]}
                                : channels_of(field, stored_layout.value_or(Layout::chw));
  std::vector<Moments> moments(channels.count);
  Scratch scratch;
  const std::int64_t rows = for_each_chunk(data, progress, [&](const Chunk& chunk) {
    if (!is_variable(data.schema()[index])) {
      return measure(Columns(chunk.columns)[index], field.dtype, channels.run, moments);
    }
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      if (of_items) {
        const auto [values, length] = load<SequenceRef>(chunk.columns.at(index, row));
        measure({values, length * size_of(field)}, field.dtype, channels.run, moments);
        continue;
      }
      Scratch::Frame memory(scratch);
      const Raster planes = load_planes(load<PictureRef>(chunk.columns.at(index, row)), memory);
      measure({planes.start, planes.at(planes.channels, 0, 0)}, field.dtype,
              std::int64_t{planes.box.height} * planes.box.width, moments);
    }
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
