#pragma once

#include <cstddef>
#include <functional>

namespace stoker {

/// Calls `work(i)` for each i in [0, count) on up to `threads` threads, the caller's among them.
/// If any call throws, no more are started, and the exception of the lowest i is rethrown.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace stoker
