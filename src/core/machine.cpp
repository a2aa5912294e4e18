#include "core/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "core/fields.hpp"

namespace stoker {
namespace {

namespace fs = std::filesystem;

// The folders of the process's control group and its ancestors, any of which may set a limit.
// Version 1 has a tree for each controller, and version 2 one for all.
std::vector<fs::path> control_groups(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    fs::path folder = root / "sys/fs/cgroup";
    if (!controllers.empty()) {
      if (("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
      folder /= controller;
    }
    folders.push_back(folder);
    for (const fs::path& part : fs::path(group).relative_path()) folders.push_back(folder /= part);
  }
  return folders;
}

std::size_t limit_of(const fs::path& group) {
  std::size_t least = SIZE_MAX;
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    if (std::size_t limit = 0; std::ifstream(group / name) >> limit) least = std::min(least, limit);
  }
  return least;
}

// Of the figures that follow those names.
std::size_t sum_of(const fs::path& file, std::initializer_list<std::string_view> names) {
  std::size_t sum = 0;
  std::ifstream figures(file);
  for (std::string word; figures >> word;) {
    if (std::size_t figure = 0; std::ranges::count(names, word) > 0 && figures >> figure) {
      sum += figure;
    }
  }
  return sum;
}

}  // namespace

int usable_cores(const fs::path& root) {
  std::int64_t least = std::max(1U, std::thread::hardware_concurrency());
  if (cpu_set_t set; sched_getaffinity(0, sizeof set, &set) == 0) least = CPU_COUNT(&set);
  for (const fs::path& group : control_groups(root, "cpu")) {
    // No limit is spelled "max" or -1.
    std::int64_t quota = 0;
    std::int64_t period = 0;
    std::ifstream(group / "cpu.max") >> quota >> period;
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0) least = std::min(least, divide_up(quota, period));
  }
  return static_cast<int>(least);
}

std::size_t host_memory_allowed(const fs::path& root) {
  std::size_t least = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const fs::path& group : control_groups(root, "memory")) {
    least = std::min(least, limit_of(group));
  }
  return least;
}

std::size_t host_memory_available(const fs::path& root) {
  std::size_t least = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (const std::size_t kibibytes = sum_of(root / "proc/meminfo", {"MemAvailable:"})) {
    least = std::min(least, kibibytes << 10);
  }
  for (const fs::path& group : control_groups(root, "memory")) {
    std::size_t limit = limit_of(group);
    // Past this the process is not killed, but all but stopped.
    if (std::size_t high = 0; std::ifstream(group / "memory.high") >> high) {
      limit = std::min(limit, high);
    }
    if (limit > SIZE_MAX / 4) continue;  // version 1 spells "none" as a large number
    std::size_t used = 0;
    const bool unified = static_cast<bool>(std::ifstream(group / "memory.current") >> used);
    std::ifstream(group / "memory.usage_in_bytes") >> used;
    const std::size_t cached =
        unified ? sum_of(group / "memory.stat", {"active_file", "inactive_file"})
                : sum_of(group / "memory.stat", {"total_active_file", "total_inactive_file"});
    least = std::min(least, limit - std::min(limit, used - std::min(used, cached)));
  }
  return least;
}

}  // namespace stoker
