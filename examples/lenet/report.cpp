#include "lenet/report.hpp"

#include <unistd.h>

#include <cstdio>
#include <fstream>

namespace lenet {

double host_megabytes() {
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

void print_table(const std::vector<Result>& results) {
  std::printf("\n%-7s %8s %9s %8s %8s %10s %13s %9s\n", "source", "open s", "train s", "waiting",
              "host MB", "loader MB", "last loss", "accuracy");
  for (const Result& result : results) {
    std::printf("%-7s %8.2f %9.2f ", result.source.c_str(), result.open_seconds,
                result.train_seconds);
    if (result.stats.batches > 0) {
      std::printf("%7.2f%%", 100 * result.stats.waiting_share);
    } else {
      std::printf("%8s", "-");  // a graph has nothing to wait for, and no statistics
    }
    std::printf(" %8.0f %10.1f %13.9f %8.2f%%\n", result.host_megabytes,
                static_cast<double>(result.plan.device_bytes) / 1e6, result.loss,
                100 * result.accuracy);
  }
}

}  // namespace lenet
