#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "core/fault.hpp"

namespace stoker {

/// Calls `work(i)` for each i in [0, count) on up to `threads` threads, the caller's among them.
/// If any call throws, no more are started, and the exception of the lowest i is rethrown.
template <class Work>
void parallel_for(std::size_t count, std::size_t threads, const Work& work) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::map<std::size_t, std::exception_ptr> failures;
  const auto drain = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      const std::exception_ptr error = error_of([&] { work(i); });
      if (!error) continue;
      next = count;
      const std::scoped_lock lock(mutex);
      failures.emplace(i, error);
    }
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(threads, count)) helpers.emplace_back(drain);
  drain();
  helpers.clear();
  if (!failures.empty()) std::rethrow_exception(failures.begin()->second);
}

}  // namespace stoker
