#include <set>

#include "support/released_batches.hpp"
#include "support/samples.hpp"

namespace stoker::test {
namespace {

TEST(Released, BatchesNeverChange) {
  expect_released_batches(Device::cpu(), Placement::streamed);
  expect_released_batches(Device::cpu(), Placement::resident);
}

// In stored order, only augmentation can tell one epoch from another.
TEST(Released, AugmentationDiffersBetweenEpochs) {
  for (const Transform& transform :
       {Transform{.flip = true}, Transform{.crop = {.pad = 2, .random = true}}}) {
    for (const Placement placement : {Placement::streamed, Placement::resident}) {
      Loader loader(random_bits({"data", DType::u8, {4, 4}}, 64), {.batch_size = 64,
                                                                   .order = Order::sequential,
                                                                   .transforms = {transform},
                                                                   .placement = placement});
      std::set<std::vector<char>> epochs;
      for (int epoch = 0; epoch < 10; ++epoch) {
        const Batch batch = loader.next();
        epochs.insert(elements<char>(batch["data"]));
      }
      EXPECT_EQ(epochs.size(), 10);
    }
  }
}

}  // namespace
}  // namespace stoker::test
