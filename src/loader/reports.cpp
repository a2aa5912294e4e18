#include "stoker/reports.hpp"

#include <cmath>
#include <ostream>

#include "core/messages.hpp"

namespace stoker {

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
