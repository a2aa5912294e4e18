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

}  // namespace
}  // namespace lenet
