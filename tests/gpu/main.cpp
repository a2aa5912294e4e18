#include <cstdio>
#include <cstdlib>

#include "gpu/support.hpp"

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  testing::InitGoogleMock(&argc, argv);
  try {
    std::printf("on %s\n", stoker::list_gpus()[0].name.c_str());
  } catch (const stoker::DeviceError& error) {
    std::printf("%s\n", error.what());
    const char* launcher = std::getenv("STOKER_GPU_LAUNCHER");
    return launcher != nullptr && *launcher != 0 ? 1 : kSkipped;
  }
  if (stoker::test::simulator_function("cudasim_counter") == nullptr) {
    std::printf("the suite Simulated needs a simulator's counters, and is left out\n");
    std::string& filter = testing::GTEST_FLAG(filter);
    filter += filter.find('-') == std::string::npos ? "-Simulated.*" : ":Simulated.*";
  }
  return RUN_ALL_TESTS();
}
