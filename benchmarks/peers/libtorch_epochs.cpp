// libtorch's loader as its tutorials use it, but converting whole batches, which is faster.
#include <ATen/Parallel.h>
#include <torch/data.h>

#include "epoch_timer.hpp"

namespace bench {
namespace {

class Arrays : public torch::data::Dataset<Arrays> {
 public:
  explicit Arrays(const Workload& workload)
      : labels_(view(workload.labels, torch::kLong)),
        data_((workload.reals.empty() ? view(workload.pixels, torch::kByte)
                                      : view(workload.reals, torch::kFloat))
                  .view({labels_.size(0), -1})) {}

  torch::data::Example<> get(std::size_t index) override {
    const auto row = static_cast<std::int64_t>(index);
    return {data_[row], labels_[row]};
  }
  std::optional<std::size_t> size() const override { return labels_.size(0); }

 private:
  template <class T>
  static torch::Tensor view(std::span<const T> array, torch::ScalarType type) {
    return torch::from_blob(const_cast<T*>(array.data()), {std::ssize(array)}, type);
  }

  torch::Tensor labels_;
  torch::Tensor data_;
};

}  // namespace

Epoch open_workload(const Workload& workload) {
  at::set_num_threads(1);
  const std::shared_ptr loader =
      torch::data::make_data_loader(Arrays(workload).map(torch::data::transforms::Stack<>()),
                                    torch::data::DataLoaderOptions(workload.batch_size).workers(2));
  return [loader](const Deliver& deliver) {
    for (const torch::data::Example<>& batch : *loader) {
      const torch::Tensor data = batch.data.is_floating_point() ? batch.data : batch.data / 256.0;
      deliver({data.data_ptr<float>(), batch.target.data_ptr<std::int64_t>(), data.size(0)});
    }
  };
}

}  // namespace bench
