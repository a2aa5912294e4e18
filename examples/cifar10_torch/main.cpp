// A small libtorch network on CIFAR-10, with crop, flip and normalisation done by the loader.
//
//   data/download cifar10 && cifar10_torch data/cifar10
//   cifar10_torch    Without a folder, it learns the bundled digits and checks the result.
#include <torch/torch.h>

#include <iostream>
#include <stoker/stoker.hpp>
#include <stoker/torch.hpp>

namespace {

struct Task {
  stoker::Dataset train;
  stoker::Dataset test;
  int pad;
  bool flip;
  double least_accuracy;
};

Task cifar10(const std::filesystem::path& folder) {
  std::vector<stoker::Dataset> parts;
  for (const char* number : {"1", "2", "3", "4", "5"}) {
    parts.push_back(stoker::open_cifar(folder / ("data_batch_" + std::string(number) + ".bin")));
  }
  return {stoker::concat(parts), stoker::open_cifar(folder / "test_batch.bin"), 4, true, 0};
}

// A mirrored digit is no digit.
Task digits() {
  const auto open = [](const std::string& start) {
    return stoker::open_idx(start + "-images-idx3-ubyte.gz", start + "-labels-idx1-ubyte.gz");
  };
  return {open(STOKER_DIGITS "/train"), open(STOKER_DIGITS "/t10k"), 2, false, 0.9};
}

torch::nn::Sequential make_network(std::int64_t channels) {
  namespace nn = torch::nn;
  nn::Sequential network;
  for (const std::int64_t width : {16, 32, 64}) {
    network->push_back(nn::Conv2d(nn::Conv2dOptions(channels, width, 3).padding(1)));
    network->push_back(nn::BatchNorm2d(width));
    network->push_back(nn::ReLU());
    network->push_back(nn::MaxPool2d(nn::MaxPool2dOptions(2).ceil_mode(true)));
    channels = width;
  }
  network->push_back(nn::Flatten());
  network->push_back(nn::Linear(64 * 4 * 4, 10));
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

}  // namespace

int main(int argc, char** argv) try {
  const Task task = argc > 1 ? cifar10(argv[1]) : digits();
  // Both libraries work on the default stream unless told otherwise.
  const auto device = torch::cuda::is_available() ? stoker::Device::best() : stoker::Device::cpu();

  stoker::Transform transform = stoker::standardize(task.train);
  stoker::Loader test(task.test, {.batch_size = 250, .transforms = {transform}, .device = device});
  transform.crop = {.pad = task.pad, .random = true};
  transform.flip = task.flip;
  stoker::Loader train(task.train, {.batch_size = 64, .transforms = {transform}, .device = device});

  torch::manual_seed(1);
  torch::nn::Sequential network = make_network(task.train.schema()[0].shape[0]);
  network->to(torch::Device(device.name()));
  torch::optim::Adam optimizer(network->parameters());
  double accuracy = 0;
  for (int epoch = 1; epoch <= 5; ++epoch) {
    network->train();
    for (const stoker::Batch& batch : train.epoch()) {
      optimizer.zero_grad();
      const torch::Tensor scores = network->forward(stoker::to_torch(batch, "data"));
      torch::nn::functional::cross_entropy(scores, stoker::to_torch(batch, "label")).backward();
      optimizer.step();
    }
    accuracy = accuracy_of(network, test);
    std::cout << "epoch " << epoch << ": test accuracy " << 100 * accuracy << "%\n";
  }
  std::cout << train.stats() << '\n';
  return accuracy >= task.least_accuracy ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
