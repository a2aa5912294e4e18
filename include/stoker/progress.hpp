#pragma once

#include <cstdint>
#include <functional>

namespace stoker {

/// Hears how a long job is going, now and then, on the thread that started the job. `total` is 0
/// while unknown. An exception thrown here cancels the job and reaches its caller.
using Progress = std::function<void(std::int64_t done, std::int64_t total)>;

}  // namespace stoker
