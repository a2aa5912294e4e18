#include "stoker/reports.hpp"

#include <cmath>
#include <ostream>

#include "core/text.hpp"

namespace stoker {

std::ostream& operator<<(std::ostream& out, const Plan& plan) {
  std::string text = plan.device.name();
  if (plan.placement == Placement::resident) {
    text += str(", resident (", plan.resident_rows, " rows)");
  } else if (plan.resident_rows > 0) {
    text += str(", ", plan.resident_rows, " rows resident and the rest streamed");
  } else {
    text += ", streamed";
  }
  text += ", " + readable_bytes(plan.device_bytes);
  if (plan.device.is_cuda()) {
    text += str(" on the device, ", readable_bytes(plan.pinned_bytes), " pinned");
  }
  return out << str(text, ", ", plan.threads, plan.threads == 1 ? " worker" : " workers");
}

std::ostream& operator<<(std::ostream& out, const Stats& stats) {
  const char* stage = stats.bottleneck == Stage::reading   ? "reading"
                      : stats.bottleneck == Stage::copying ? "copying"
                                                           : "the caller";
  return out << str("waited for data ", std::round(stats.waiting_share * 1000) / 10,
                    "% of the time over ", stats.batches, " batches; ", stage,
                    " is the slow stage: ", stats.advice);
}

}  // namespace stoker
