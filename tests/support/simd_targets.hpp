#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace stoker::test {

/// Runs `check` with dispatch held to each instruction set that this CPU has, scalar included.
template <class Check>
void for_each_simd_target(const Check& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace stoker::test
