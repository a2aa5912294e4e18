#include "lenet/model.hpp"

#include <cmath>
#include <random>
#include <stdexcept>

namespace lenet {

Model::Model(stoker::Device device, int most_samples, std::uint32_t seed)
    : engine_(make_engine(device, most_samples * 24 * 24)),
      most_samples_(most_samples),
      layers_{{{25, 20, 24 * 24}, {500, 50, 8 * 8}, {800, 500, 1}, {500, kClasses, 1}}} {
  const auto for_each_sample = [&](int count) {
    return engine_->allocate(static_cast<std::size_t>(most_samples) * count);
  };
  std::vector<float> weights;
  std::mt19937 random(seed);  // its words are the same everywhere, unlike its distributions
  for (Layer& layer : layers_) {
    layer.offset = static_cast<int>(weights.size());
    if (&layer != &layers_.back()) layer.input = for_each_sample(layer.positions * layer.inputs);
    layer.output = for_each_sample(layer.positions * layer.outputs);
    layer.output_gradient = for_each_sample(layer.positions * layer.outputs);
    const double bound = std::sqrt(3.0 / layer.inputs);
    for (int i = 0; i < layer.inputs * layer.outputs; ++i) {
      weights.push_back(static_cast<float>(bound * (static_cast<double>(random()) * 0x1p-31 - 1)));
    }
    weights.resize(weights.size() + layer.outputs);
  }
  pooled_ = for_each_sample(12 * 12 * 20);
  pooled_gradient_ = for_each_sample(12 * 12 * 20);
  patch_gradient_ = for_each_sample(8 * 8 * 500);
  results_ = for_each_sample(2);
  for (Buffer& buffer : parameters_) buffer = engine_->allocate(kParameters);
  write(Part::weights, weights);
  write(Part::velocity, std::vector<float>(kParameters));
}

void Model::apply(Layer& layer, const float* input) {
  const int rows = samples_ * layer.positions;
  const float* weights = values_of(Part::weights);
  engine_->multiply({input, rows, layer.inputs},
                    Matrix{weights + layer.offset, layer.outputs, layer.inputs}.t(),
                    layer.output.get());
  engine_->add_to_rows(weights + layer.bias_offset(), layer.output.get(), rows, layer.outputs);
}

void Model::forward(const stoker::Tensor& pictures, const stoker::Tensor& labels,
                    std::int64_t valid) {
  if (valid > most_samples_ || pictures.shape() != stoker::Shape{labels.shape()[0], 1, 28, 28}) {
    throw std::invalid_argument(
        "LeNet takes pictures of 1x28x28, up to the batch size it was made for");
  }
  samples_ = static_cast<int>(valid);
  if (samples_ == 0) return;
  auto& [conv1, conv2, dense1, dense2] = layers_;
  engine_->unfold(pictures.data<float>(), {samples_, 28, 1}, conv1.input.get());
  apply(conv1, conv1.input.get());
  engine_->pool(conv1.output.get(), {samples_, 24, 20}, pooled_.get());
  engine_->unfold(pooled_.get(), {samples_, 12, 20}, conv2.input.get());
  apply(conv2, conv2.input.get());
  engine_->pool(conv2.output.get(), {samples_, 8, 50}, dense1.input.get());
  apply(dense1, dense1.input.get());
  engine_->keep_where_positive(dense1.output.get(), dense1.output.get(), samples_ * 500);
  apply(dense2, dense1.output.get());
  engine_->softmax_loss(dense2.output.get(), labels.data<std::int64_t>(), samples_,
                        1 / static_cast<float>(samples_), dense2.output_gradient.get(),
                        results_.get());
}

void Model::differentiate(Layer& layer, const float* input, float* input_gradient) {
  const int rows = samples_ * layer.positions;
  const Matrix from_above{layer.output_gradient.get(), rows, layer.outputs};
  float* gradient = values_of(Part::gradient);
  engine_->multiply(from_above.t(), {input, rows, layer.inputs}, gradient + layer.offset);
  engine_->sum_rows(from_above, gradient + layer.bias_offset());
  if (input_gradient == nullptr) return;
  engine_->multiply(from_above,
                    {values_of(Part::weights) + layer.offset, layer.outputs, layer.inputs},
                    input_gradient);
}

void Model::backward() {
  if (samples_ == 0) return write(Part::gradient, std::vector<float>(kParameters));
  auto& [conv1, conv2, dense1, dense2] = layers_;
  differentiate(dense2, dense1.output.get(), dense1.output_gradient.get());
  engine_->keep_where_positive(dense1.output.get(), dense1.output_gradient.get(), samples_ * 500);
  differentiate(dense1, dense1.input.get(), pooled_gradient_.get());
  engine_->unpool(conv2.output.get(), {samples_, 8, 50}, pooled_gradient_.get(),
                  conv2.output_gradient.get());
  differentiate(conv2, conv2.input.get(), patch_gradient_.get());
  engine_->fold(patch_gradient_.get(), {samples_, 12, 20}, pooled_gradient_.get());
  engine_->unpool(conv1.output.get(), {samples_, 24, 20}, pooled_gradient_.get(),
                  conv1.output_gradient.get());
  differentiate(conv1, conv1.input.get(), nullptr);
}

void Model::update(Descent step, float bias_factor) {
  const auto descend = [&](Descent by, int offset, int count) {
    engine_->descend(by, values_of(Part::gradient) + offset, values_of(Part::velocity) + offset,
                     values_of(Part::weights) + offset, count);
  };
  for (const Layer& layer : layers_) {
    descend(step, layer.offset, layer.inputs * layer.outputs);
    descend({step.rate * bias_factor, step.momentum, step.decay}, layer.bias_offset(),
            layer.outputs);
  }
}

Score Model::score() {
  std::vector<float> results(std::size_t{2} * samples_);
  if (samples_ > 0) engine_->download(results.data(), results_.get(), results.size());
  Score total{.samples = static_cast<double>(samples_)};
  for (std::size_t i = 0; i < results.size(); i += 2) {
    total.loss += results[i];
    total.correct += results[i + 1];
  }
  return total;
}

std::vector<float> Model::read(Part part) {
  std::vector<float> values(kParameters);
  engine_->download(values.data(), values_of(part), kParameters);
  return values;
}

void Model::write(Part part, std::span<const float> values) {
  if (values.size() != kParameters) throw std::invalid_argument("LeNet has 431,080 parameters");
  engine_->upload(values_of(part), values.data(), kParameters);
}

}  // namespace lenet
