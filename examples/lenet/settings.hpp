#pragma once

#include <filesystem>
#include <optional>
#include <stoker/loader_options.hpp>
#include <string>
#include <vector>

#include "lenet/training.hpp"

namespace lenet {

struct Settings {
  std::filesystem::path data;
  std::vector<std::string> sources;
  Solver solver = kPlainSolver;
  int iterations = 0;
  std::uint32_t seed = 1;
  stoker::Device device = stoker::Device::cpu();
  stoker::Placement placement = stoker::Placement::automatic;
  stoker::Order order = stoker::Order::shuffle;
  double least_accuracy = 0;
  bool graph = false;
};

/// Exits after `--help` or a mistake.
Settings parse_settings(int argc, char** argv);

}  // namespace lenet
