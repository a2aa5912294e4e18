#include "loader/access.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace stoker {

// Slurm and containers set the limit on some ancestor of the process's group.
std::size_t host_memory_allowed() {
  std::size_t least = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::string root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    const std::string group = line.substr(line.rfind(':') + 1) + '/';
    for (std::size_t end = 0; end != std::string::npos; end = group.find('/', end + 1)) {
      std::ifstream file(root + group.substr(0, end) +
                         (unified ? "/memory.max" : "/memory.limit_in_bytes"));
      if (std::size_t limit = 0; file >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

// If the data fits the cache, whatever the kernel reads ahead is of use later, in any order.
Access choose_access(const LoaderOptions& options, std::int64_t rows, std::size_t row_bytes,
                     std::size_t cache_bytes) {
  constexpr std::size_t kWorthReadingAround = std::size_t{16} << 10;
  if (static_cast<std::size_t>(rows) <= cache_bytes / row_bytes) return Access::usual;
  if (options.order == Order::sequential) return Access::in_order;
  const std::size_t together = options.order == Order::blocks ? options.block_size : 1;
  return together <= kWorthReadingAround / row_bytes ? Access::scattered : Access::usual;
}

}  // namespace stoker
