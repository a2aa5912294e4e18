#pragma once

#include <cstddef>
#include <filesystem>

// What this process may use, which under a scheduler or in a container is less than the machine
// has. `root` is where /proc and /sys are.
namespace stoker {

/// More threads than this add nothing to work that streams through memory.
inline constexpr int kMostCpuWorkers = 16;
/// The cores that it may run on, or as many as its control group's quota can keep busy.
int usable_cores(const std::filesystem::path& root = "/");

/// The memory that it could take, page cache included: the machine's, or its control group's.
std::size_t host_memory_allowed(const std::filesystem::path& root = "/");

/// The part of that which nothing else holds, or only as page cache.
std::size_t host_memory_available(const std::filesystem::path& root = "/");

}  // namespace stoker
