#pragma once

#include <stoker/reports.hpp>
#include <string>
#include <vector>

namespace lenet {

/// What training from one source came to.
struct Result {
  std::string source{};
  double open_seconds = 0;
  double train_seconds = 0;
  stoker::Plan plan{};
  stoker::Stats stats{};
  double host_megabytes = 0;
  double loss = 0;
  double accuracy = 0;
};

/// The process's resident memory now, mapped files included.
double host_megabytes();

void print_table(const std::vector<Result>& results);

}  // namespace lenet
