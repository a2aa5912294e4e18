#include <cmath>

#include "lenet/training.hpp"
#include "support/samples.hpp"

namespace lenet {
namespace {

// The slope of the loss along each part's own gradient is that gradient's length.
TEST(LeNet, HasTheGradientThatFiniteDifferencesGive) {
  const stoker::Batch batch = stoker::Loader(open_digits(bundled_digits(), "t10k"),
                                             {.batch_size = 4, .transforms = {to_input()}})
                                  .next();
  Model model(stoker::Device::cpu(), 4, 1);
  model.forward(batch);
  model.backward();
  const std::vector<float> weights = model.read(Model::Part::weights);
  const std::vector<float> gradient = model.read(Model::Part::gradient);

  int begin = 0;
  for (const int count : {500, 20, 25'000, 50, 400'000, 500, 5000, 10}) {
    double squares = 0;
    for (int i = begin; i < begin + count; ++i) squares += gradient[i] * gradient[i];
    const double length = std::sqrt(squares);
    const auto loss_at = [&](double distance) {
      std::vector<float> moved = weights;
      for (int i = begin; i < begin + count; ++i) {
        moved[i] += static_cast<float>(distance * gradient[i] / length);
      }
      model.write(Model::Part::weights, moved);
      model.forward(batch);
      return model.score().mean_loss();
    };
    constexpr double kStep = 1e-3;
    EXPECT_NEAR((loss_at(kStep) - loss_at(-kStep)) / (2 * kStep), length, 0.01 * length) << begin;
    begin += count;
  }
  EXPECT_EQ(begin, Model::kParameters);
}

}  // namespace
}  // namespace lenet
