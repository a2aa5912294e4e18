// Stoker, with no option that the workload does not call for.
#include <stoker/stoker.hpp>

#include "epoch_timer.hpp"

namespace bench {
namespace {

stoker::Dataset dataset_for(const Workload& workload) {
  if (STOKER_STREAMS_TEXT != 0) return stoker::stream_csv(workload.path);
  if (STOKER_CACHES != 0) return stoker::open(workload.path).cache();
  if (workload.name == "tokens") {
    return stoker::open_raw(workload.path, {"data", stoker::DType::u16})
        .windows({.length = workload.shape[0], .shift = 1});
  }
  if (workload.labels.empty()) return stoker::open(workload.path);
  return stoker::from_arrays({workload.reals.empty()
                                  ? stoker::Array::borrow("data", workload.pixels, workload.shape)
                                  : stoker::Array::borrow("data", workload.reals, workload.shape),
                              stoker::Array::borrow("label", workload.labels)});
}

std::vector<stoker::Transform> transforms_for(const Workload& workload) {
  if (workload.name == "tokens") {
    return {{.dtype = stoker::DType::i64}, {.field = "label", .dtype = stoker::DType::i64}};
  }
  if (workload.shape.size() < 3) return {};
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
    return {{.scale = {1.0 / 256}}};
  }
  return {colour};
}

Numbers numbers_in(const stoker::Tensor& tensor) {
  if (tensor.dtype() == stoker::DType::f32) return tensor.data<float>();
  if (tensor.dtype() == stoker::DType::i32) return tensor.data<std::int32_t>();
  return tensor.data<std::int64_t>();
}

}  // namespace

Epoch open_workload(const Workload& workload) {
  const auto loader = std::make_shared<stoker::Loader>(
      dataset_for(workload),
      stoker::LoaderOptions{
          .batch_size = workload.batch_size,
          .order = workload.shuffled ? stoker::Order::shuffle : stoker::Order::sequential,
          .transforms = transforms_for(workload)});
  return [loader, varies = workload.name == "ragged"](const Deliver& deliver) {
    for (const stoker::Batch& batch : loader->epoch()) {
      const stoker::Tensor& data = batch["data"];
      deliver({numbers_in(data), numbers_in(batch[varies ? "data_length" : "label"]), batch.size(),
               varies ? data.shape()[1] : 0});
    }
  };
}

}  // namespace bench
