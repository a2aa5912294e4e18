#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

// The frame of a contestant written in C++. compare.py starts it, and reads one line of JSON.
namespace bench {

/// One row of workloads.py. If it is of arrays, they are in memory before the clock starts.
struct Workload {
  std::string name;
  std::filesystem::path path;
  std::int64_t batch_size = 0;
  bool shuffled = false;
  std::vector<std::int64_t> shape;

  std::span<const std::uint8_t> pixels;
  std::span<const float> reals;
  std::span<const std::int64_t> labels;
};

inline constexpr int kPad = 4;
inline constexpr double kMean[] = {125.3, 123.0, 113.9};
inline constexpr double kDeviation[] = {63.0, 62.1, 66.7};

using Numbers = std::variant<const float*, const std::int32_t*, const std::int64_t*>;

struct Delivered {
  Numbers data;
  Numbers labels;
  std::int64_t rows;
  std::int64_t width = 0;  ///< Of a row, unless the workload's shape gives it.
};

using Deliver = std::function<void(const Delivered&)>;
using Epoch = std::function<void(const Deliver&)>;

/// Defined by each contestant.
Epoch open_workload(const Workload& workload);

}  // namespace bench
