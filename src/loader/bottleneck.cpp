#include "loader/bottleneck.hpp"

#include <algorithm>

#include "core/machine.hpp"

namespace stoker {
namespace {

constexpr double kNoticeableShare = 0.05;

const char* advice_on_reading(const Plan& plan, bool sequential_source) {
  if (sequential_source) {
    return "one thread reads a sequential source; use an indexed one, or for text, raise `threads`";
  }
  if (plan.placement == Placement::resident) {
    return plan.device.is_cuda() ? "the rows are resident already; raise `batch_size`"
                                 : "raise `threads`";
  }
  if (plan.threads == 0) return "raise `threads`, so that batches are made beside your step";
  if (plan.threads < usable_cores()) return "raise `threads`, or cache() the data set if it fits";
  return "every core is reading; cache() the data set if it fits, or raise `threads` if the disk "
         "is slow";
}

}  // namespace

Stats with_bottleneck(Stats stats, const Plan& plan, bool sequential_source) {
  const double waited = stats.reading_wait_seconds + stats.copying_wait_seconds;
  stats.waiting_share = stats.seconds > 0 ? std::min(waited / stats.seconds, 1.0) : 0;
  if (stats.waiting_share < kNoticeableShare) {
    stats.bottleneck = Stage::caller;
    stats.advice = "no loader option would help";
  } else if (stats.copying_wait_seconds > stats.reading_wait_seconds) {
    stats.bottleneck = Stage::copying;
    stats.advice = "raise `memory` to keep more rows on the GPU, or store a narrower dtype";
  } else {
    stats.bottleneck = Stage::reading;
    stats.advice = advice_on_reading(plan, sequential_source);
  }
  return stats;
}

}  // namespace stoker
