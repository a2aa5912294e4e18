#include <unordered_map>

#include "core/messages.hpp"
#include "core/parallel_pass.hpp"
#include "dataset/internals.hpp"

namespace stoker {
namespace {

// Their bits, which is enough to tell them apart.
std::vector<std::uint64_t> labels_of(const Dataset& data, const Progress& progress) {
  const Dataset labels = data.select({"label"});
  std::vector<std::uint64_t> all(data.size());
  ParallelPass pass(*source_of(labels), data.size());
  const RowBuffer buffer(labels.schema(), pass.most_rows_in_a_load());
  const ColumnSet& column = buffer.columns();
  pass.for_each_load(progress, [&](ParallelPass::Load load) {
    pass.read(load, column,
              [](Faults& faults) { faults.begin()->second.raise(faults.begin()->first); });
    for (std::int64_t i = 0; i < load.count; ++i) {
      std::memcpy(&all[load.first + i], column.at(0, i), column.row_bytes(0));
    }
  });
  return all;
}

}  // namespace

std::vector<double> balanced_weights(const Dataset& data, const Progress& progress) {
  require_unaugmented(data, "balanced_weights");
  const Field& field = data.schema()[require_field(data.schema(), "label", "balanced_weights")];
  if (!is_integer(field.dtype) || is_variable(field) || elements_of(field) != 1) {
    throw option_error(
        "balanced_weights: a class is one integer, but {} has the field {}. Make one with map, or "
        "work out the weights yourself.",
        title_of(data), field);
  }
  const std::vector<std::uint64_t> labels = labels_of(data, progress);
  std::vector<double> weights;
  weights.reserve(labels.size());
  for (const MixturePart& part : parts_to_draw_from(*source_of(data))) {
    const auto own = std::span(labels).subspan(weights.size(), part.size);
    std::unordered_map<std::uint64_t, double> counts;
    for (const std::uint64_t label : own) ++counts[label];
    for (const std::uint64_t label : own) weights.push_back(1 / counts[label]);
  }
  return weights;
}

}  // namespace stoker
