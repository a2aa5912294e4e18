// Your own format, with a random augmentation and balanced classes.
//
//   custom_source [FILE]
//
// FILE is in the sparse text format of LIBSVM, such as "1 3:0.5 17:-2": a class, and then the
// features that are not zero, numbered from 1. Without one, a lopsided file is made up.

#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <stoker/stoker.hpp>

#include "libsvm_source.hpp"

namespace {

constexpr std::int64_t kFeatures = 32;

// Drops a tenth of the features, and adds noise to the others.
void perturb(const stoker::Sample& in, stoker::Sample& out, stoker::Random& random) {
  const std::span<const float> clean = in.get<float>("data");
  const std::span<float> noisy = out.set<float>("data");
  for (std::size_t i = 0; i < clean.size(); ++i) {
    if (random.uniform() >= 0.1) noisy[i] = clean[i] + 0.05F * static_cast<float>(random.normal());
  }
}

// Returns whether the classes came about equally often.
bool run_an_epoch(const std::filesystem::path& path) {
  const stoker::Dataset file = std::make_shared<LibsvmSource>(path, kFeatures);
  const auto report = [](const stoker::RowError& error) {
    std::cout << "left out " << error.what() << '\n';
  };
  const stoker::Dataset parsed = file.cache().without_bad_rows(report);
  const stoker::Sample first = parsed.read(0);
  std::cout << parsed.origin(0) << " is of class " << first.get<std::int64_t>("label")[0] << '\n';

  stoker::Loader loader(
      parsed.augment({file.schema()[0]}, perturb),
      {.batch_size = 100, .weights = stoker::balanced_weights(parsed), .epoch_size = 30'000});
  std::map<std::int64_t, double> counts;
  for (const stoker::Batch& batch : loader.epoch()) {
    const auto* labels = batch["label"].data<std::int64_t>();
    for (std::int64_t i = 0; i < batch.size(); ++i) ++counts[labels[i]];
  }

  bool balanced = true;
  const double expected = 30'000 / static_cast<double>(counts.size());
  for (const auto& [label, count] : counts) {
    std::cout << "class " << label << " came " << count << " times\n";
    balanced = balanced && std::abs(count - expected) < 5 * std::sqrt(expected);
  }
  return balanced;
}

// Class 0 has 90% of the rows and class 2 has 1%. One line is damaged.
void make_up(const std::filesystem::path& path) {
  std::ofstream file(path);
  for (int row = 0; row < 1000; ++row) {
    const int label = row % 100 == 0 ? 2 : row % 10 == 0 ? 1 : 0;
    file << label << ' ' << 1 + label << ":1 " << 4 + row % 29
         << (row == 77 ? ":oops\n" : ":0.5\n");
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 1) return run_an_epoch(argv[1]) ? 0 : 1;
  const auto path = std::filesystem::temp_directory_path() / (std::to_string(getpid()) + ".libsvm");
  make_up(path);
  const bool balanced = run_an_epoch(path);
  std::filesystem::remove(path);
  return balanced ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
