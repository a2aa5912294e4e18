// Splits a CSV file, standardises its columns, and fits a linear model to its label with Eigen.
//
//   tabular [FILE]    Without a file, it makes one up and checks that the fit is good.
#include <unistd.h>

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
  file << "area,year,distance,price\n";
  for (int row = 0; row < 2000; ++row) {
    const double area = 120 + 30 * normal(random);
    const double year = std::round(1980 + 15 * normal(random));
    const double distance = 8 + 2 * normal(random);
    const double price = 2.5 * area + (year - 1900) - 9 * distance + 10 * normal(random);
    file << area << ',' << year << ',' << distance << ',' << price << '\n';
  }
  file.close();
  stoker::Dataset houses = stoker::open_csv(path);
  std::filesystem::remove(path);  // it stays mapped
  return houses;
}

struct Line {
  Eigen::VectorXf weights;
  float bias = 0;

  [[nodiscard]] Eigen::VectorXf errors(const stoker::Batch& batch) const {
    const Eigen::VectorXf predictions = stoker::to_eigen<float>(batch["data"]) * weights;
    return predictions.array() + bias - stoker::to_eigen<float>(batch["label"]).col(0).array();
  }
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
  const stoker::Dataset all = argc > 1 ? stoker::open_csv(argv[1]) : invent_houses();
  std::cout << all.describe() << '\n';
  const auto [train, test] = all.split(0.8);

  // The test rows are scaled as the training rows are, and have no say in how.
  const stoker::LoaderOptions options{
      .batch_size = 32,
      .transforms = {stoker::standardize(train), {.field = "label", .dtype = stoker::DType::f32}},
      .placement = stoker::Placement::resident};
  stoker::Loader loader(train, options);
  stoker::Loader test_loader(test, options);

  Line line{Eigen::VectorXf::Zero(stoker::elements_of(all.schema()[0]))};
  for (int step = 0; step < 3000; ++step) {
    constexpr float kRate = 0.01F / 32;
    const stoker::Batch batch = loader.next();
    const Eigen::VectorXf errors = line.errors(batch);
    line.weights -= kRate * stoker::to_eigen<float>(batch["data"]).transpose().lazyProduct(errors);
    line.bias -= kRate * errors.sum();
  }

  const double error = error_over_epoch(line, test_loader);
  std::cout << "weights " << line.weights.transpose() << ", bias " << line.bias
            << "\nroot mean square error on the test rows: " << error << '\n';
  return argc > 1 || error < 11.5 ? 0 : 1;  // the noise alone is 10
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
