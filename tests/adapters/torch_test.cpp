#include "stoker/torch.hpp"

#include <torch/nn/functional/loss.h>
#include <torch/nn/modules/linear.h>
#include <torch/optim/sgd.h>
#include <torch/utils.h>

#include "support/samples.hpp"

namespace stoker::test {
namespace {

class Learner {
 public:
  float step(const torch::Tensor& inputs, const torch::Tensor& labels) {
    optimizer_.zero_grad();
    const torch::Tensor loss = torch::nn::functional::cross_entropy(layer_(inputs), labels);
    loss.backward();
    optimizer_.step();
    return loss.item<float>();
  }

 private:
  torch::nn::Linear layer_ = (torch::manual_seed(1), torch::nn::Linear(12, 3));
  torch::optim::SGD optimizer_{layer_->parameters(), 0.5};
};

TEST(TorchAdapter, TrainsAsTheSameRowsFedByHandDo) {
  const torch::Tensor pixels = torch::randint(256, {200, 12}, torch::kByte);
  const torch::Tensor labels = pixels.narrow(1, 0, 3).argmax(1);
  Loader loader(zip(from_torch("data", pixels), from_torch("label", labels)),
                {.batch_size = 16, .transforms = {{.scale = {1.0 / 256}}}});
  Learner fed;
  Learner by_hand;
  for (int step = 0; step < 100; ++step) {
    const Batch batch = loader.next();
    const torch::Tensor rows = torch::tensor(batch.rows());
    ASSERT_EQ(fed.step(to_torch(batch, "data"), to_torch(batch, "label")),
              by_hand.step(pixels.index_select(0, rows).to(torch::kFloat) / 256,
                           labels.index_select(0, rows)));
  }
}

TEST(TorchAdapter, ATensorSavedForBackwardOutlivesItsBatchAndLoader) {
  const torch::Tensor weights = torch::ones({4, 3}, torch::requires_grad());
  torch::Tensor expected;
  torch::Tensor loss;
  {
    Loader loader(numbered(4), {.batch_size = 4});
    {
      const Batch batch = loader.next();
      EXPECT_EQ(to_torch(batch, "data").data_ptr(), batch["data"].bytes().data());
      expected = to_torch(batch, "data").clone();
      loss = (weights * to_torch(batch, "data")).sum();
    }
    for (int step = 0; step < 20; ++step) checked_rows(loader.next());
  }
  loss.backward();
  EXPECT_TRUE(weights.grad().equal(expected));
}

TEST(TorchAdapter, TakesAnyStridesAndDTypes) {
  for (const torch::ScalarType type : detail::kTorchTypes) {
    const torch::Tensor table = torch::arange(6).to(type).reshape({2, 3});
    EXPECT_EQ(values_of(from_torch("data", table.t())), (Values{0, 3, 1, 4, 2, 5}));
    const Batch batch = Loader(from_torch("data", table), {.batch_size = 1}).next();
    EXPECT_EQ(to_torch(batch, "data").scalar_type(), type);
  }
  EXPECT_THAT([] { return from_torch("data", torch::zeros({2}, torch::kComplexFloat)); },
              fails_with<OptionError>("Complex"));
}

}  // namespace
}  // namespace stoker::test
