#include "cli/picture_summary.hpp"

#include <algorithm>

#include "cli/values.hpp"

namespace stoker::cli {
namespace {

// The figures of a picture: these, and then the sum and the sum of squares of each channel.
enum Figure { kHeight, kWidth, kLowest, kHighest, kFirstSum };

template <class T>
void measure_picture(const Sample& in, Sample& out, const std::string& field) {
  const std::span<const T> values = in.get<T>(field);
  const Shape& shape = in.shape(field);
  const std::span<double> figures = out.set<double>(field);
  figures[kHeight] = static_cast<double>(shape[1]);
  figures[kWidth] = static_cast<double>(shape[2]);
  figures[kLowest] = std::ranges::min(values);
  figures[kHighest] = std::ranges::max(values);
  const std::int64_t plane = shape[1] * shape[2];
  for (std::int64_t channel = 0; channel < shape[0]; ++channel) {
    std::uint64_t sum = 0;
    std::uint64_t squares = 0;
    for (const std::uint64_t value : values.subspan(channel * plane, plane)) {
      sum += value;
      squares += value * value;
    }
    figures[kFirstSum + 2 * channel] = static_cast<double>(sum);
    figures[kFirstSum + 2 * channel + 1] = static_cast<double>(squares);
  }
}

}  // namespace

Dataset with_pictures_measured(const Dataset& data) {
  Dataset measured = data;
  for (const Field& field : data.schema()) {
    if (!varies(field)) continue;
    const auto measure =
        field.dtype == DType::u8 ? measure_picture<std::uint8_t> : measure_picture<std::uint16_t>;
    measured = measured.map(
        {{field.name, DType::f64, {kFirstSum + 2 * field.shape[0]}}},
        [measure, name = field.name](const Sample& in, Sample& out) { measure(in, out, name); });
  }
  return measured;
}

void add_picture(FieldSummary& summary, const Tensor& measured) {
  const std::span<const double> figures = values_of<double>(measured);
  summary.lowest = std::min(summary.lowest, figures[kLowest]);
  summary.highest = std::max(summary.highest, figures[kHighest]);
  const Shape shape{summary.field.shape[0], static_cast<std::int64_t>(figures[kHeight]),
                    static_cast<std::int64_t>(figures[kWidth])};
  if (summary.least_shape.empty()) summary.least_shape = summary.most_shape = shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    summary.least_shape[axis] = std::min(summary.least_shape[axis], shape[axis]);
    summary.most_shape[axis] = std::max(summary.most_shape[axis], shape[axis]);
  }
  summary.bytes += size_of(Field{"", summary.field.dtype, shape});
  for (std::size_t at = kFirstSum; Moments & channel : summary.channels) {
    channel.add_many(figures[kHeight] * figures[kWidth], figures[at], figures[at + 1]);
    at += 2;
  }
}

}  // namespace stoker::cli
