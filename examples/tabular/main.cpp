// Splits a table, standardises its numbers, and fits a linear model to its label with Eigen. Each
// category gets an offset of its own, which is an embedding of width one.
//
//   tabular [FILE [CATEGORICAL_COLUMN...]]
//
// FILE is text, Parquet or Arrow. Without one, it makes one up and checks that the fit is good.
#include <unistd.h>

#include <array>
#include <cmath>
#include <fstream>
#include <iostream>
#include <random>
#include <stoker/eigen.hpp>
#include <stoker/stoker.hpp>

namespace {

stoker::Dataset invent_houses() {
  const auto path = std::filesystem::temp_directory_path() / ("houses-" + std::to_string(getpid()));
  std::ofstream file(path);
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  // A town that is not known adds nothing.
  const std::array<std::pair<const char*, double>, 4> towns = {
      {{"Bonn", 30}, {"Munich", 120}, {"Ulm", -20}, {"", 0}}};
  file << "area,year,distance,town,price\n";
  for (int row = 0; row < 2000; ++row) {
    const double area = 120 + 30 * normal(random);
    const double year = std::round(1980 + 15 * normal(random));
    const double distance = 8 + 2 * normal(random);
    const auto& [town, premium] = towns[random() % towns.size()];
    const double price = 2.5 * area + (year - 1900) - 9 * distance + premium + 10 * normal(random);
    file << area << ',' << year << ',' << distance << ',' << town << ',' << price << '\n';
  }
  file.close();
  stoker::Dataset houses = stoker::open_csv(path, {.categorical = {"town"}});
  std::filesystem::remove(path);  // it stays mapped
  return houses;
}

stoker::Dataset open_table(const char* path, const std::vector<stoker::Column>& categorical) {
  return stoker::open(path,
                      {.csv = {.categorical = categorical}, .table = {.categorical = categorical}});
}

struct Line {
  explicit Line(const stoker::Dataset& data)
      : weights(Eigen::VectorXf::Zero(stoker::elements_of(data.select({"data"}).schema()[0]))) {
    // Number 0 is for a name that is missing or was never seen.
    for (const auto& names : data.vocabularies()) offsets.emplace_back(names.size() + 1);
  }

  [[nodiscard]] Eigen::VectorXf errors(const stoker::Batch& batch) const {
    Eigen::VectorXf predictions = stoker::to_eigen<float>(batch["data"]) * weights;
    for (Eigen::Index column = 0; column < std::ssize(offsets); ++column) {
      const auto categories = stoker::to_eigen<std::int32_t>(batch["categories"]);
      for (Eigen::Index row = 0; row < batch.size(); ++row) {
        predictions[row] += offsets[column][categories(row, column)];
      }
    }
    return predictions.array() + bias - stoker::to_eigen<float>(batch["label"]).col(0).array();
  }

  void learn(const stoker::Batch& batch) {
    constexpr float kRate = 0.01F / 32;
    const Eigen::VectorXf steps = kRate * errors(batch);
    weights -= stoker::to_eigen<float>(batch["data"]).transpose().lazyProduct(steps);
    bias -= steps.sum();
    for (Eigen::Index column = 0; column < std::ssize(offsets); ++column) {
      const auto categories = stoker::to_eigen<std::int32_t>(batch["categories"]);
      for (Eigen::Index row = 0; row < batch.size(); ++row) {
        offsets[column][categories(row, column)] -= steps[row];
      }
    }
  }

  Eigen::VectorXf weights;
  std::vector<std::vector<float>> offsets;  // for each categorical column
  float bias = 0;
};

double error_over_epoch(const Line& line, stoker::Loader& loader) {
  double squares = 0;
  double samples = 0;
  for (const stoker::Batch& batch : loader.epoch()) {
    squares += line.errors(batch).squaredNorm();
    samples += static_cast<double>(batch.size());
  }
  return std::sqrt(squares / samples);
}

}  // namespace

int main(int argc, char** argv) try {
  const stoker::Dataset all =
      argc > 1 ? open_table(argv[1], {argv + 2, argv + argc}) : invent_houses();
  std::cout << all.describe() << '\n';
  const auto [train, test] = all.split(0.8);

  // The test rows are scaled as the training rows are, and have no say in how.
  const stoker::LoaderOptions options{
      .batch_size = 32,
      .transforms = {stoker::standardize(train), {.field = "label", .dtype = stoker::DType::f32}},
      .placement = stoker::Placement::resident};
  stoker::Loader loader(train, options);
  stoker::Loader test_loader(test, options);

  Line line(all);
  for (int step = 0; step < 3000; ++step) line.learn(loader.next());

  const double error = error_over_epoch(line, test_loader);
  std::cout << "weights " << line.weights.transpose() << ", bias " << line.bias
            << "\nroot mean square error on the test rows: " << error << '\n';
  return argc > 1 || error < 11.5 ? 0 : 1;  // the noise alone is 10
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
