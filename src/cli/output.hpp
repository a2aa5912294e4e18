#pragma once

#include <array>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <stoker/stoker.hpp>
#include <string>
#include <string_view>

namespace stoker::cli {

/// Writes to standard output. Throws DataError if that fails.
void print(std::string_view text);
void flush_output();

/// In the shortest form that reads back exactly.
template <class Number>
void append_number(std::string& text, Number number) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

/// With `digits` significant digits.
std::string rounded(double number, int digits = 6);

std::string mebibytes(std::size_t bytes);

/// Valid UTF-8 as a JSON string, which is also safe on a terminal. Cut after `most_bytes`.
std::string json_string(std::string_view text, std::size_t most_bytes = 4096);

/// The flag that sets an option of the library.
std::string flag_for(std::string_view option);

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
