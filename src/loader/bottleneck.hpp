#pragma once

#include "stoker/reports.hpp"

namespace stoker {

/// Completes measured times with the stage to blame and what to do about it.
Stats with_bottleneck(Stats stats, const Plan& plan, bool sequential_source);

}  // namespace stoker
