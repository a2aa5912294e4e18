#include "stoker/reports.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

#include "core/machine.hpp"
#include "core/messages.hpp"
#include "loader/batch_cursor.hpp"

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
  if (plan.threads < usable_cores()) return "raise `threads`, or set `placement` to resident";
  return "every core is reading; set `placement` to resident, or raise `threads` if the disk is "
         "slow";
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

std::ostream& operator<<(std::ostream& out, const Plan& plan) {
  std::string text = plan.device.name();
  if (plan.placement == Placement::resident) {
    text += formatted(", resident ({} rows)", plan.resident_rows);
  } else if (plan.resident_rows > 0) {
    text += formatted(", {} rows resident and the rest streamed", plan.resident_rows);
  } else {
    text += ", streamed";
  }
  text += ", " + readable_bytes(plan.device_bytes);
  if (plan.device.is_cuda()) {
    text += formatted(" on the device, {} pinned", readable_bytes(plan.pinned_bytes));
  }
  if (plan.file_access == FileAccess::cached) text += ", files in the page cache";
  if (plan.file_access == FileAccess::read_ahead) text += ", cold files read ahead";
  if (plan.file_access == FileAccess::rows_only) text += ", files beyond memory read ahead by row";
  if (plan.file_access == FileAccess::stream) text += ", read forwards";
  return out << formatted("{}, {}{}", text, plan.threads,
                          plan.threads == 1 ? " worker" : " workers");
}

std::ostream& operator<<(std::ostream& out, const Stats& stats) {
  const char* stage = stats.bottleneck == Stage::reading   ? "reading"
                      : stats.bottleneck == Stage::copying ? "copying"
                                                           : "the caller";
  return out << formatted(
             "waited for data {}% of the time over {} batches; {} is the slow stage: {}",
             std::round(stats.waiting_share * 1000) / 10, stats.batches, stage, stats.advice);
}

}  // namespace stoker
