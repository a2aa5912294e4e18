#include "loader/position.hpp"

#include <algorithm>

#include "core/messages.hpp"

namespace stoker {

Run first_run(const Steps& steps, const LoaderOptions& options, Draws draws) {
  Run run{.steps = steps, .sampler = Sampler(options, steps.epoch_size, draws)};
  run.set_epoch(0);
  return run;
}

Position checked_position(const Steps& steps, Position target) {
  if (target.epoch < 0 || target.epoch >= kUnknownSize || target.sample < 0 ||
      target.sample - steps.stride >= std::min(steps.epoch_size, kUnknownSize / 2)) {
    const bool sized = steps.epoch_size != kUnknownSize;
    throw option_error("seek: there is no sample {} in epoch {}. Both count from 0{}.",
                       target.sample, target.epoch,
                       sized ? formatted(", and an epoch has {}", steps.epoch_size) : "");
  }
  return steps.exists(target.sample) ? target : Position{target.epoch + 1, 0};
}

}  // namespace stoker
