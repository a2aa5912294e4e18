#pragma once

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <stoker/stoker.hpp>
#include <string>
#include <vector>

#include "lenet/model.hpp"

namespace lenet {

/// Caffe scales pixels by 1/256 and subtracts no mean.
inline stoker::Transform to_input() { return {.dtype = stoker::DType::f32, .scale = {1.0 / 256}}; }

/// The folder of sample digits. The variable is for programs that have left their checkout.
inline std::string bundled_digits() {
  const char* folder = std::getenv("STOKER_DIGITS");
  return folder != nullptr ? folder : STOKER_DIGITS;
}

/// `set` is "train" or "t10k". The folder holds MNIST's four files, gzipped or not.
inline stoker::Dataset open_digits(const std::filesystem::path& folder, const std::string& set) {
  const auto find = [&](const std::string& name) {
    return std::filesystem::exists(folder / name) ? folder / name : folder / (name + ".gz");
  };
  return stoker::open_idx(find(set + "-images-idx3-ubyte"), find(set + "-labels-idx1-ubyte"));
}

struct Solver {
  int batch_size;
  Descent first_step;
  float bias_factor;
  double slowing;  ///< The rate falls as (1 + slowing * iteration)^-0.75.

  [[nodiscard]] float rate_factor(int iteration) const {
    return static_cast<float>(std::pow(1 + slowing * iteration, -0.75));
  }

  [[nodiscard]] Descent step_at(int iteration) const {
    return {first_step.rate * rate_factor(iteration), first_step.momentum, first_step.decay};
  }
};

inline constexpr Solver kPlainSolver{100, {.rate = 0.1F}, 1, 0};
inline constexpr Solver kCaffeSolver{
    64, {.rate = 0.01F, .momentum = 0.9F, .decay = 0.0005F}, 2, 1e-4};

/// One graph that samples a batch and trains on it. Each call of the result is the next iteration.
inline std::function<void()> capture_training(Model& model, stoker::GraphLoader& loader,
                                              const Solver& solver, int iterations) {
  std::vector<float> rate_factors(iterations);
  for (int i = 0; i < iterations; ++i) rate_factors[i] = solver.rate_factor(i);
  const auto step = [&] {
    loader.enqueue(model.stream());
    model.forward(loader["data"], loader["label"], solver.batch_size);
    model.backward();
    model.update(solver.first_step, solver.bias_factor);
  };
  return model.capture(step, rate_factors);
}

/// Scores the rest of the loader's epoch.
inline Score evaluate(Model& model, stoker::Loader& loader) {
  Score total;
  for (const stoker::Batch& batch : loader.epoch()) {
    model.forward(batch);
    const Score score = model.score();
    total = {total.loss + score.loss, total.correct + score.correct, total.samples + score.samples};
  }
  return total;
}

}  // namespace lenet
