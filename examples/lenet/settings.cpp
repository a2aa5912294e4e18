#include "lenet/settings.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>

namespace lenet {

Settings parse_settings(int argc, char** argv) {
  Settings settings;
  std::string data = bundled_digits();
  std::string source = "all";
  std::string solver = "plain";
  std::string device = "best";
  std::string placement = "automatic";
  std::string order = "shuffle";
  CLI::App app("Trains Caffe's LeNet on MNIST from memory, LMDB and CSV, and compares them.");
  const auto choice = [&](const char* name, std::string& value, const char* help,
                          const std::vector<std::string>& choices) {
    app.add_option(name, value, help)->check(CLI::IsMember(choices))->capture_default_str();
  };
  app.add_option("--data", data, "A folder with MNIST's four IDX files; else the bundled digits");
  choice("--source", source, "Where the digits come from", {"memory", "lmdb", "csv", "all"});
  choice("--solver", solver, "A fixed rate of 0.1, or Caffe's own", {"plain", "caffe"});
  choice("--device", device, "Where to train", {"best", "cpu", "cuda"});
  choice("--placement", placement, "Where samples wait", {"automatic", "streamed", "resident"});
  choice("--order", order, "Of each epoch", {"shuffle", "sequential"});
  app.add_flag("--graph", settings.graph,
               "Sample and train in one CUDA graph. An epoch's short last batch is dropped");
  app.add_option("--iterations", settings.iterations,
                 "By default 600, or 10,000 for Caffe's solver; fewer on a small data set")
      ->check(CLI::PositiveNumber);
  app.add_option("--seed", settings.seed, "For the weights and the order")->capture_default_str();
  app.add_option("--least-accuracy", settings.least_accuracy,
                 "Fail below this share, such as 0.97");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? 0 : 2);
  }

  settings.data = data;
  settings.sources = {source};
  if (source == "all") settings.sources = {"memory", "lmdb", "csv"};
  if (solver == "caffe") settings.solver = kCaffeSolver;
  if (device != "cpu") {
    settings.device =
        device == "cuda" || settings.graph ? stoker::Device::cuda() : stoker::Device::best();
  }
  if (placement == "streamed") settings.placement = stoker::Placement::streamed;
  if (placement == "resident") settings.placement = stoker::Placement::resident;
  if (order == "sequential") settings.order = stoker::Order::sequential;
  if (settings.iterations == 0) {
    const auto samples = static_cast<int>(open_digits(data, "train").size());
    settings.iterations =
        solver == "caffe" ? std::clamp(samples / 6, 1, 10'000) : std::clamp(samples / 25, 1, 600);
  }
  return settings;
}

}  // namespace lenet
