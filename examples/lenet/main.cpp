// Trains LeNet from each source in turn, and compares them.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <stoker/stoker.hpp>

#include "lenet/model.hpp"
#include "lenet/report.hpp"
#include "lenet/settings.hpp"
#include "lenet/sources.hpp"

namespace lenet {
namespace {

constexpr int kTestBatch = 100;

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Result train(const Settings& settings, const Sources& sources, const std::string& source) {
  const Solver& solver = settings.solver;
  Model model(settings.device, std::max(solver.batch_size, kTestBatch), settings.seed);
  const double opened = seconds_now();
  stoker::Loader loader(sources.open(source), {.batch_size = solver.batch_size,
                                               .order = settings.order,
                                               .seed = settings.seed,
                                               .transforms = {to_input()},
                                               .device = settings.device,
                                               .stream = model.stream(),
                                               .placement = settings.placement});
  std::cout << source << ": " << loader.plan() << '\n';

  const double started = seconds_now();
  for (int iteration = 0; iteration < settings.iterations; ++iteration) {
    const stoker::Batch batch = loader.next();
    model.forward(batch);
    model.backward();
    model.update(solver.step_at(iteration), solver.bias_factor);
    if ((iteration + 1) % std::clamp(settings.iterations / 4, 1, 100) == 0) {
      std::cout << "  iteration " << iteration + 1 << " of " << settings.iterations << ": loss "
                << model.score().mean_loss() << '\n'
                << std::flush;
    }
  }
  const double loss = model.score().mean_loss();
  Result result{source,        started - opened, seconds_now() - started,
                loader.plan(), loader.stats(),   host_megabytes(),
                loss};

  stoker::Loader test(open_digits(settings.data, "t10k"), {.batch_size = kTestBatch,
                                                           .order = stoker::Order::sequential,
                                                           .transforms = {to_input()},
                                                           .device = settings.device,
                                                           .stream = model.stream()});
  result.accuracy = evaluate(model, test).accuracy();
  std::cout << "  " << result.stats << '\n';
  return result;
}

int compare(const Settings& settings) {
  const Sources sources(settings.data);
  std::vector<Result> results;
  for (const std::string& source : settings.sources) {
    sources.prepare(source);
    results.push_back(train(settings, sources, source));
  }
  print_table(results);
  for (const Result& result : results) {
    if (result.loss == results[0].loss && result.accuracy >= settings.least_accuracy) continue;
    std::cerr << "lenet: from " << result.source
              << " the loss differs or the accuracy is too low\n";
    return 1;
  }
  if (results.size() > 1) std::cout << "\nThe loss is the same to the bit from every source.\n";
  return 0;
}

}  // namespace
}  // namespace lenet

int main(int argc, char** argv) try {
  return lenet::compare(lenet::parse_settings(argc, argv));
} catch (const std::exception& error) {
  std::cerr << "lenet: " << error.what() << '\n';
  return 1;
}
