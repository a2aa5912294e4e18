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

// Calls `step` with each iteration, and times the whole.
Result iterate(const Settings& settings, Model& model, const std::function<void(int)>& step) {
  const double started = seconds_now();
  for (int iteration = 0; iteration < settings.iterations; ++iteration) {
    step(iteration);
    if ((iteration + 1) % std::clamp(settings.iterations / 4, 1, 100) == 0) {
      std::cout << "  iteration " << iteration + 1 << " of " << settings.iterations << ": loss "
                << model.score().mean_loss() << '\n'
                << std::flush;
    }
  }
  const double loss = model.score().mean_loss();
  return {
      .train_seconds = seconds_now() - started, .host_megabytes = host_megabytes(), .loss = loss};
}

Result train_from(stoker::Loader loader, const Settings& settings, Model& model) {
  std::cout << loader.plan() << '\n';
  Result result = iterate(settings, model, [&](int iteration) {
    const stoker::Batch batch = loader.next();
    model.forward(batch);
    model.backward();
    model.update(settings.solver.step_at(iteration), settings.solver.bias_factor);
  });
  result.plan = loader.plan();
  result.stats = loader.stats();
  std::cout << "  " << result.stats << '\n';
  return result;
}

Result train_from(stoker::GraphLoader loader, const Settings& settings, Model& model) {
  std::cout << loader.plan() << ", in a graph\n";
  const auto launch = capture_training(model, loader, settings.solver, settings.iterations);
  Result result = iterate(settings, model, [&](int /*iteration*/) { launch(); });
  result.plan = loader.plan();
  return result;
}

Result train(const Settings& settings, const Sources& sources, const std::string& source) {
  Model model(settings.device, std::max(settings.solver.batch_size, kTestBatch), settings.seed);
  const stoker::LoaderOptions options{
      .batch_size = settings.solver.batch_size,
      .order = settings.order,
      .seed = settings.seed,
      .last_batch = settings.graph ? stoker::LastBatch::drop : stoker::LastBatch::keep,
      .transforms = {to_input()},
      .device = settings.device,
      .stream = model.stream(),
      .placement = settings.placement};
  std::cout << source << ": ";
  const double opened = seconds_now();
  const stoker::Dataset data = sources.open(source);
  Result result = settings.graph ? train_from(stoker::GraphLoader(data, options), settings, model)
                                 : train_from(stoker::Loader(data, options), settings, model);
  result.source = source;
  result.open_seconds = seconds_now() - opened - result.train_seconds;

  stoker::Loader test(open_digits(settings.data, "t10k"), {.batch_size = kTestBatch,
                                                           .order = stoker::Order::sequential,
                                                           .transforms = {to_input()},
                                                           .device = settings.device,
                                                           .stream = model.stream()});
  result.accuracy = evaluate(model, test).accuracy();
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
