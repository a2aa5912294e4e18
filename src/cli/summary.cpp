#include "cli/summary.hpp"

#include <algorithm>
#include <cmath>

#include "cli/output.hpp"
#include "cli/picture_summary.hpp"
#include "cli/source.hpp"
#include "cli/values.hpp"

namespace stoker::cli {
namespace {

constexpr std::size_t kMostErrors = 5;
constexpr std::size_t kMostClasses = 100'000;
constexpr std::int64_t kMostChannels = 1 << 20;

// A sequence is summed up as its items would be.
Field item_or_all(Field field) {
  if (is_sequence(field)) field.shape.erase(field.shape.begin());
  return field;
}

void add_length(FieldSummary& summary, const Tensor& tensor) {
  const Shape shape(tensor.shape().begin() + 1, tensor.shape().end());
  if (summary.least_shape.empty()) summary.least_shape = summary.most_shape = shape;
  summary.least_shape = std::min(summary.least_shape, shape);
  summary.most_shape = std::max(summary.most_shape, shape);
}

std::int64_t channel_count(const Field& field, Layout layout) {
  if (field.shape.empty() || field.shape.size() == 2) return 1;
  const std::int64_t count = layout == Layout::hwc ? field.shape.back() : field.shape.front();
  return count > kMostChannels ? 1 : count;
}

void add_sample(FieldSummary& summary, const Tensor& tensor) {
  if (varies(summary.field)) return add_picture(summary, tensor);
  summary.bytes += tensor.bytes().size();
  const std::size_t channels = summary.channels.size();
  if (is_sequence(summary.field)) add_length(summary, tensor);
  const std::size_t run =
      summary.layout == Layout::hwc ? 1 : elements_of(item_or_all(summary.field)) / channels;
  std::size_t channel = 0;
  std::size_t left = run;
  for_each_value(tensor, [&](auto stored) {
    const auto value = static_cast<double>(stored);
    if (std::isfinite(value)) {
      summary.lowest = std::min(summary.lowest, value);
      summary.highest = std::max(summary.highest, value);
      summary.channels[channel].add(value);
    } else {
      ++summary.not_finite;
    }
    if (--left > 0) return;
    left = run;
    if (++channel == channels) channel = 0;
  });
}

}  // namespace

void Moments::add(double value) {
  if (count_ == 0) origin_ = value;
  count_ += 1;
  sum_ += value - origin_;
  squares_ += (value - origin_) * (value - origin_);
}

void Moments::add_many(double count, double sum, double squares) {
  count_ += count;
  sum_ += sum;
  squares_ += squares;
}

double Moments::deviation() const {
  return std::sqrt(std::max((squares_ - sum_ * sum_ / count_) / count_, 0.0));
}

Summary summarise(const Dataset& data, std::optional<Layout> stored_layout) {
  Summary result;
  // With one sample in a batch, a bad row hides no other.
  const LoaderOptions options{.batch_size = 1, .order = Order::sequential};
  bool counts_classes = false;
  for (const Field& field : data.schema()) {
    const Layout layout = layout_to_show(item_or_all(field), stored_layout);
    result.fields.push_back({field, layout});
    result.fields.back().channels.resize(channel_count(item_or_all(field), layout));
    counts_classes |= field == Field{"label", DType::i64, {}};
  }

  Loader loader(with_pictures_measured(data), options);
  ProgressBar bar("reading");
  while (loader.position().epoch == 0 && result.errors.size() < kMostErrors) {
    try {
      for (const Batch& batch : loader.epoch()) {
        for (FieldSummary& field : result.fields) add_sample(field, batch[field.field.name]);
        if (counts_classes) ++result.class_counts[value_at(batch["label"], 0)];
        if (result.class_counts.size() > kMostClasses) {
          counts_classes = false;
          result.class_counts.clear();
        }
        bar.update(++result.samples, data.has_size() ? data.size() : 0);
      }
    } catch (const DataError& error) {
      const std::string message = error.what_with(flag_for);
      if (!result.errors.empty() && result.errors.back() == message) break;  // no way on
      result.errors.push_back(message);
      loader.seek({0, loader.position().sample + 1});
    }
  }
  return result;
}

}  // namespace stoker::cli
