// Looks for cliffs: times each case against a neighbour that does about as much work. They take
// turns on one thread, and the best round of each counts, so a busy machine distorts little.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <limits>
#include <string>
#include <vector>

#include "stoker/eigen.hpp"
#include "stoker/stoker.hpp"

namespace {

using stoker::DType;
using stoker::Layout;

struct Case {
  std::string name;
  stoker::Dataset data;
  std::vector<stoker::Transform> transforms{};
};

double thread_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e9 * static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec);
}

// The first case is the neighbour of the others.
void compare(const std::string& title, std::int64_t batch_size, const std::vector<Case>& cases) {
  constexpr int kRounds = 9;
  std::vector<double> best(cases.size(), std::numeric_limits<double>::infinity());
  std::vector<stoker::Loader> loaders;
  loaders.reserve(cases.size());
  for (const Case& entry : cases) {
    loaders.emplace_back(
        entry.data, stoker::LoaderOptions{
                        .batch_size = batch_size, .transforms = entry.transforms, .threads = 0});
  }
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const double start = thread_nanoseconds();
      for (const stoker::Batch& batch : loaders[i].epoch()) static_cast<void>(batch);
      const auto samples = static_cast<double>(cases[i].data.size());
      best[i] = std::min(best[i], (thread_nanoseconds() - start) / samples);
    }
  }
  std::printf("\n| %s, batch %ld | ns a sample | Ratio |\n|---|--:|--:|\n", title.c_str(),
              batch_size);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    std::printf("| %s | %.1f | %.2f |\n", cases[i].name.c_str(), best[i], best[i] / best[0]);
  }
}

void compare_crops(const std::string& title, std::int64_t samples, std::int64_t side,
                   stoker::Crop crop, std::int64_t batch_size) {
  const std::vector<std::uint8_t> bytes(samples * 3 * side * side, 7);
  const std::vector<float> floats(bytes.size(), 7);
  const auto label = [](DType dtype, Layout layout) {
    return std::string(name_of(dtype)) + (layout == Layout::chw ? " chw" : " hwc");
  };
  std::vector<Case> cases;
  using enum DType;
  using enum Layout;
  for (const auto& [in, out] : {std::pair{u8, f32}, {u8, f16}, {u8, bf16}, {u8, u8}, {f32, f32}}) {
    for (const auto& [from, to] : {std::pair{chw, chw}, {hwc, chw}, {chw, hwc}, {hwc, hwc}}) {
      const auto shape = from == chw ? stoker::Shape{3, side, side} : stoker::Shape{side, side, 3};
      const auto array = in == u8 ? stoker::Array::borrow("data", bytes, shape)
                                  : stoker::Array::borrow("data", floats, shape);
      stoker::Transform transform{
          .dtype = out, .crop = crop, .flip = true, .layout = to, .stored_layout = from};
      if (in != out) {
        transform.mean = {125.3, 123.0, 113.9};
        transform.scale = {1 / 63.0, 1 / 62.1, 1 / 66.7};
      }
      cases.push_back(
          {label(in, from) + " to " + label(out, to), stoker::from_arrays({array}), {transform}});
    }
  }
  // Four times the bytes come from memory for f32, which no kernel can help.
  cases.push_back({"f32 copied whole",
                   stoker::from_arrays({stoker::Array::borrow("data", floats, {3, side, side})})});
  compare(title, batch_size, cases);
}

void compare_crops_without_simd() {
  const std::vector<std::uint8_t> bytes(std::size_t{10'000} * 3 * 32 * 32, 7);
  const stoker::Dataset data =
      stoker::from_arrays({stoker::Array::borrow("data", bytes, {3, 32, 32})});
  const auto cropped_to = [](DType dtype) {
    return stoker::Transform{.dtype = dtype, .crop = stoker::Crop{.pad = 4, .random = true}};
  };
  compare("32x32, pad 4", 128,
          {{"u8 to f32", data, {cropped_to(DType::f32)}},
           {"u8 to i32, element by element", data, {cropped_to(DType::i32)}}});
}

void compare_strides() {
  using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const RowMajor wide = RowMajor::Random(200'000, 33);
  const RowMajor packed = wide.leftCols(32);
  const Eigen::MatrixXf by_column = packed;
  compare("200,000 x 32 f32", 1024,
          {{"packed", stoker::from_eigen("data", packed)},
           {"32 of 33 columns", stoker::from_eigen("data", wide.leftCols(32))},
           {"column-major", stoker::from_eigen("data", by_column)}});
}

}  // namespace

int main() try {
  compare_crops("32x32, pad 4", 50'000, 32, {.pad = 4, .random = true}, 128);
  compare_crops("256x256 to 224x224", 768, 256, {.height = 224, .width = 224, .random = true}, 32);
  compare_crops_without_simd();
  compare_strides();
} catch (const std::exception& error) {
  std::fprintf(stderr, "neighbours: %s\n", error.what());
  return 1;
}
