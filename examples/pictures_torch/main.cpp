// A small libtorch network that learns from a folder of class folders.
//
//   pictures_torch FOLDER    Such as FOLDER/cats/1.jpg and FOLDER/dogs/2.png.
//   pictures_torch           It makes such a folder from the bundled digits, and checks the result.
#include <torch/torch.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <stoker/stoker.hpp>
#include <stoker/torch.hpp>

namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kSide = 32;  // 224 is usual, for a larger network

// As PGM files of several sizes.
void write_digits(const fs::path& folder) {
  const stoker::Dataset digits = stoker::open_idx(STOKER_DIGITS "/train-images-idx3-ubyte.gz",
                                                  STOKER_DIGITS "/train-labels-idx1-ubyte.gz");
  for (std::int64_t row = 0; row < digits.size(); ++row) {
    const stoker::Resize size{.height = 40 + row % 9, .width = 40 + row % 7};
    const stoker::Sample digit = digits.resize(size).read(row);
    const fs::path place = folder / std::to_string(digit.get<std::int64_t>("label")[0]);
    fs::create_directories(place);
    std::ofstream file(place / (std::to_string(row) + ".pgm"), std::ios::binary);
    file << "P5 " << size.width << ' ' << size.height << " 255\n";
    for (const std::uint8_t value : digit.get<std::uint8_t>("data")) {
      file.put(static_cast<char>(value));
    }
  }
}

torch::nn::Sequential make_network(std::int64_t classes) {
  namespace nn = torch::nn;
  nn::Sequential network;
  for (std::int64_t channels = 3; const std::int64_t width : {16, 32, 64}) {
    network->push_back(nn::Conv2d(nn::Conv2dOptions(channels, width, 3).padding(1)));
    network->push_back(nn::BatchNorm2d(width));
    network->push_back(nn::ReLU());
    network->push_back(nn::MaxPool2d(2));
    channels = width;
  }
  network->push_back(nn::Flatten());
  network->push_back(nn::Linear(kSide * kSide, classes));
  return network;
}

double accuracy_of(torch::nn::Sequential& network, stoker::Loader& loader) {
  const torch::NoGradGuard no_gradients;
  network->eval();
  double correct = 0;
  double samples = 0;
  for (const stoker::Batch& batch : loader.epoch()) {
    const torch::Tensor guesses = network->forward(stoker::to_torch(batch, "data")).argmax(1);
    correct += guesses.eq(stoker::to_torch(batch, "label")).sum().item<double>();
    samples += static_cast<double>(batch.size());
  }
  return correct / samples;
}

// Returns the accuracy on a fifth of the pictures, which it has not learnt from.
double learn(const fs::path& folder, bool flip) {
  const stoker::Dataset pictures = stoker::open_pictures(folder);
  std::cout << pictures.describe() << '\n';
  const auto [known, unseen] = pictures.split(0.8);

  const stoker::Transform normalise{.mean = {123.7, 116.3, 103.5},
                                    .scale = {1 / 58.4, 1 / 57.1, 1 / 57.4}};
  stoker::Transform training = normalise;
  training.resize = {.height = kSide, .width = kSide, .random = true, .area = {0.6, 1}};
  training.flip = flip;
  stoker::Transform validation = normalise;
  validation.resize = {.short_side = kSide * 8 / 7};
  validation.crop = {kSide, kSide};

  // Training can do with a stand-in for a damaged picture. Validation must count each once.
  const auto device = torch::cuda::is_available() ? stoker::Device::best() : stoker::Device::cpu();
  stoker::Loader train(known, {.batch_size = 64,
                               .transforms = {training},
                               .device = device,
                               .on_bad_row = stoker::OnBadRow::replace});
  stoker::Loader test(unseen.without_bad_rows(),
                      {.batch_size = 250, .transforms = {validation}, .device = device});

  torch::manual_seed(1);
  torch::nn::Sequential network = make_network(std::ssize(pictures.class_names()));
  network->to(torch::Device(device.name()));
  torch::optim::Adam optimizer(network->parameters());
  double accuracy = 0;
  for (int epoch = 1; epoch <= 6; ++epoch) {
    network->train();
    for (const stoker::Batch& batch : train.epoch()) {
      optimizer.zero_grad();
      const torch::Tensor scores = network->forward(stoker::to_torch(batch, "data"));
      torch::nn::functional::cross_entropy(scores, stoker::to_torch(batch, "label")).backward();
      optimizer.step();
    }
    accuracy = accuracy_of(network, test);
    std::cout << "epoch " << epoch << ": validation accuracy " << 100 * accuracy << "%\n";
  }
  for (const stoker::RowError& error : train.bad_rows()) std::cerr << error.what() << '\n';
  return accuracy;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 1) {
    learn(argv[1], true);
    return 0;
  }
  const fs::path folder = fs::temp_directory_path() / ("stoker-digits-" + std::to_string(getpid()));
  write_digits(folder);
  const double accuracy = learn(folder, false);  // a mirrored digit is no digit
  fs::remove_all(folder);
  return accuracy >= 0.9 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
