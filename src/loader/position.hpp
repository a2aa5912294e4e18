#pragma once

#include <cstdint>

#include "order/run.hpp"
#include "stoker/loader.hpp"

// Between a loader's positions and the runs that start there.
namespace stoker {

/// An empty run at the start of epoch 0.
Run first_run(const Steps& steps, const LoaderOptions& options, Draws draws);

/// Where the loader stands after the first `steps` steps of `run`.
inline Position position_after(const Run& run, std::int32_t steps) {
  const std::int64_t next = run.start_of(steps);
  return run.steps.exists(next) ? Position{run.epoch, next} : Position{run.epoch + 1, 0};
}

/// `target`, or the next epoch's start if no step is left there. Throws OptionError for a place
/// that does not exist.
Position checked_position(const Steps& steps, Position target);

}  // namespace stoker
