// Shuffled, scaled minibatches from two vectors, on the best device there is.

#include <cstdint>
#include <iostream>
#include <numeric>
#include <stoker/stoker.hpp>
#include <vector>

int main() try {
  const std::vector<std::uint8_t> pixels(std::size_t{1000} * 28 * 28, 128);
  std::vector<std::int64_t> labels(1000);
  std::iota(labels.begin(), labels.end(), 0);

  const stoker::Dataset train = stoker::from_arrays(
      {stoker::Array::borrow("data", pixels, {1, 28, 28}), stoker::Array::borrow("label", labels)});
  stoker::Loader loader(train, {.batch_size = 64,
                                .transforms = {{.dtype = stoker::DType::f32, .scale = {1.0 / 256}}},
                                .device = stoker::Device::best()});
  std::cout << loader.plan() << '\n';

  for (int epoch = 0; epoch < 3; ++epoch) {
    std::int64_t row_sum = 0;
    for (const stoker::Batch& batch : loader.epoch()) {
      // Hand these to your model. They point into the device's memory.
      const float* images = batch["data"].data<float>();
      const std::int64_t* answers = batch["label"].data<std::int64_t>();
      if (!batch["data"].device().is_cuda() &&
          (images[0] != 0.5F || answers[0] != batch.rows()[0])) {
        return 1;
      }
      for (const std::int64_t row : batch.rows()) row_sum += row;
    }
    std::cout << "epoch " << epoch << ": the rows add up to " << row_sum << '\n';
    if (row_sum != 999 * 1000 / 2) return 1;
  }
  std::cout << loader.stats() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
