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
  std::string& filter = testing::GTEST_FLAG(filter);
  const auto leave_out = [&](const char* suites) {
    filter += (filter.find('-') == std::string::npos ? "-" : ":") + std::string(suites);
  };
  if (!filter.starts_with("Profiled")) leave_out("Profiled.*");  // needs a simulator that profiles
  if (!stoker::test::is_simulated()) {
    std::printf("the suites that need a simulator's counters are left out\n");
    leave_out("Simulated*:Profiled.*");
  }
  return RUN_ALL_TESTS();
}
