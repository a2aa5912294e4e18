#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <stoker/batch.hpp>
#include <vector>

#include "lenet/engine.hpp"

namespace lenet {

/// Totals over some samples.
struct Score {
  double loss = 0;
  double correct = 0;
  double samples = 0;

  [[nodiscard]] double mean_loss() const { return loss / samples; }
  [[nodiscard]] double accuracy() const { return correct / samples; }
};

/// Caffe's LeNet: conv 20@5x5, pool, conv 50@5x5, pool, dense 500, ReLU, dense 10, softmax loss.
class Model {
 public:
  static constexpr int kParameters = 431'080;

  /// What can be read and replaced, as `kParameters` floats: each layer's weights, then its biases.
  enum class Part { weights, gradient, velocity };

  /// Starts from Caffe's "xavier" weights, which depend only on `seed`.
  Model(stoker::Device device, int most_samples, std::uint32_t seed);

  /// The stream that a loader must deliver on.
  [[nodiscard]] stoker::StreamView stream() const { return engine_->stream(); }

  /// Scores the valid samples of a batch with f32 `data` of 1x28x28 and i64 `label`.
  void forward(const stoker::Batch& batch) {
    forward(batch["data"], batch["label"], batch.valid());
  }
  void forward(const stoker::Tensor& pictures, const stoker::Tensor& labels, std::int64_t valid);

  /// After `forward`, while the batch lives: the gradient of the mean loss.
  void backward();

  /// `bias_factor` multiplies the rate for biases.
  void update(Descent step, float bias_factor);

  /// As Engine::capture. The result must not outlive the model.
  [[nodiscard]] std::function<void()> capture(const std::function<void()>& step,
                                              std::span<const float> rate_factors) {
    return engine_->capture(step, rate_factors);
  }

  /// Of the last `forward`. These wait for the device.
  [[nodiscard]] Score score();
  [[nodiscard]] std::vector<float> read(Part part);
  void write(Part part, std::span<const float> values);

 private:
  // A dense layer, or a convolution as a dense layer over `positions` patches of each sample.
  struct Layer {
    int inputs;
    int outputs;
    int positions;
    int offset = 0;  // of its weights among the parameters
    Buffer input{}, output{}, output_gradient{};

    [[nodiscard]] int bias_offset() const { return offset + inputs * outputs; }
  };

  [[nodiscard]] float* values_of(Part part) { return parameters_[static_cast<int>(part)].get(); }
  void apply(Layer& layer, const float* input);
  void differentiate(Layer& layer, const float* input, float* input_gradient);

  std::unique_ptr<Engine> engine_;
  int most_samples_;
  int samples_ = 0;
  std::array<Layer, 4> layers_;
  std::array<Buffer, 3> parameters_;
  Buffer pooled_;
  Buffer patch_gradient_;
  Buffer pooled_gradient_;
  Buffer results_;
};

}  // namespace lenet
