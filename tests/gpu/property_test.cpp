#include "gpu/support.hpp"
#include "support/stack_property.hpp"

namespace stoker::test {
namespace {

TEST(GpuRandomStacks, AreAsTheModel) {
  check_random_stacks(400, true, [](const Dataset& data, LoaderOptions options) {
    options.device = Device::cuda();
    return std::make_unique<Loader>(data, options);
  });
}

}  // namespace
}  // namespace stoker::test
