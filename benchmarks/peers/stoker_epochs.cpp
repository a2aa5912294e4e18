// Stoker, with no option that the workload does not call for.
#include <stoker/stoker.hpp>

#include "epoch_timer.hpp"

namespace bench {
namespace {

stoker::Dataset dataset_for(const Workload& workload) {
  if (STOKER_STREAMS_TEXT != 0) return stoker::stream_csv(workload.path);
  if (STOKER_CACHES != 0) return stoker::open(workload.path).cache();
  if (workload.labels.empty()) return stoker::open(workload.path);
  return stoker::from_arrays({workload.reals.empty()
                                  ? stoker::Array::borrow("data", workload.pixels, workload.shape)
                                  : stoker::Array::borrow("data", workload.reals, workload.shape),
                              stoker::Array::borrow("label", workload.labels)});
}

stoker::Transform transform_for(const Workload& workload) {
  if (workload.name == "tabular") return {};
  stoker::Transform colour{.mean = {kMean[0], kMean[1], kMean[2]},
                           .scale = {1 / kDeviation[0], 1 / kDeviation[1], 1 / kDeviation[2]}};
  colour.flip = workload.name != "jpeg-val";
  if (workload.name == "augment") {
    colour.crop = {.pad = kPad, .random = true};
  } else if (workload.name == "jpeg-train") {
    colour.resize = {.height = 224, .width = 224, .random = true};
  } else if (workload.name == "jpeg-val") {
    colour.resize = {.short_side = 256};
    colour.crop = {224, 224};
  } else {
    return {.scale = {1.0 / 256}};
  }
  return colour;
}

}  // namespace

Epoch open_workload(const Workload& workload) {
  const auto loader = std::make_shared<stoker::Loader>(
      dataset_for(workload),
      stoker::LoaderOptions{
          .batch_size = workload.batch_size,
          .order = workload.shuffled ? stoker::Order::shuffle : stoker::Order::sequential,
          .transforms = {transform_for(workload)}});
  return [loader](const Deliver& deliver) {
    for (const stoker::Batch& batch : loader->epoch()) {
      deliver(batch["data"].data<float>(), batch["label"].data<std::int64_t>(), batch.size());
    }
  };
}

}  // namespace bench
