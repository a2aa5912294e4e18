#include "gpu/support.hpp"
#include "lenet/training.hpp"

namespace lenet {
namespace {

std::vector<float> weights_after_two_steps(stoker::Device device, std::vector<float>& gradient) {
  Model model(device, 3, 1);
  stoker::Loader loader(
      open_digits(bundled_digits(), "t10k"),
      {.batch_size = 3, .transforms = {to_input()}, .device = device, .stream = model.stream()});
  for (int step = 0; step < 2; ++step) {
    const stoker::Batch batch = loader.next();
    model.forward(batch);
    model.backward();
    model.update(kCaffeSolver.step_at(step), kCaffeSolver.bias_factor);
  }
  gradient = model.read(Model::Part::gradient);
  return model.read(Model::Part::weights);
}

float largest_difference(const std::vector<float>& left, const std::vector<float>& right) {
  float largest = 0;
  for (std::size_t i = 0; i < left.size(); ++i) {
    const float difference = std::abs(left[i] - right[i]);
    if (std::isnan(difference)) return HUGE_VALF;
    largest = std::max(largest, difference);
  }
  return largest;
}

TEST(GpuLeNet, LearnsAsItDoesOnTheCpu) {
  std::vector<float> cpu_gradient;
  std::vector<float> gpu_gradient;
  EXPECT_LT(largest_difference(weights_after_two_steps(stoker::Device::cpu(), cpu_gradient),
                               weights_after_two_steps(stoker::Device::cuda(), gpu_gradient)),
            1e-6);
  EXPECT_LT(largest_difference(cpu_gradient, gpu_gradient), 1e-4);
  EXPECT_GT(*std::ranges::max_element(gpu_gradient), 0.1);
}

// With two steps to an epoch, and a rate that falls fast enough to matter.
TEST(GpuLeNet, LearnsTheSameToTheBitInAGraph) {
  constexpr int kSteps = 3;
  const Solver solver{2, kCaffeSolver.first_step, 2, 0.5};
  const stoker::Dataset digits = open_digits(bundled_digits(), "t10k").slice(0, 4);
  stoker::LoaderOptions options{
      .batch_size = 2, .transforms = {to_input()}, .device = stoker::Device::cuda()};

  Model plain(options.device, 2, 1);
  options.stream = plain.stream();
  stoker::Loader loader(digits, options);
  for (int step = 0; step < kSteps; ++step) {
    const stoker::Batch batch = loader.next();
    plain.forward(batch);
    plain.backward();
    plain.update(solver.step_at(step), solver.bias_factor);
  }

  Model captured(options.device, 2, 1);
  options.stream = captured.stream();
  stoker::GraphLoader graph_loader(digits, options);
  const auto launch = capture_training(captured, graph_loader, solver, kSteps);
  for (int step = 0; step < kSteps; ++step) launch();
  EXPECT_EQ(captured.score().loss, plain.score().loss);
  EXPECT_TRUE(captured.read(Model::Part::weights) == plain.read(Model::Part::weights));
}

}  // namespace
}  // namespace lenet
