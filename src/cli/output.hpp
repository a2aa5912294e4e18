#pragma once

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <stoker/stoker.hpp>
#include <string>
#include <string_view>

namespace stoker::cli {

/// Writes to standard output. Throws DataError if that fails.
void print(std::string_view text);
void flush_output();

/// To standard error.
void print_doubts(const Dataset& data);

/// In the shortest form that reads back exactly.
template <class Number>
void append_number(std::string& text, Number number) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

std::string mebibytes(std::size_t bytes);

using Json = nlohmann::ordered_json;

/// Indented, and safe on a terminal.
std::string dump(const Json& json);

/// With "..." in place of the characters that start past `most_bytes`.
std::string shortened(std::string_view text, std::size_t most_bytes = 4096);

/// Of a class: shortened, in quotes, and safe on a terminal.
std::string quoted_name(std::string_view name);
inline constexpr std::size_t kMostNameBytes = 120;

/// The flag that sets an option of the library.
std::string flag_for(std::string_view name);

/// Shows on standard error if that is a terminal, once a job has taken a moment.
class ProgressBar {
 public:
  explicit ProgressBar(const char* activity);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void update(std::int64_t done, std::int64_t total);

  /// Must not be called after the bar is gone.
  [[nodiscard]] Progress callback() {
    return [this](std::int64_t done, std::int64_t total) { update(done, total); };
  }

 private:
  const char* activity_;
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace stoker::cli
