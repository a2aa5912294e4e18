#pragma once

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <stoker/stoker.hpp>
#include <string>
#include <string_view>
#include <vector>

/// LIBSVM's text as dense samples. A source needs `schema`, `size` and `read`; the other two make
/// its messages better.
class LibsvmSource final : public stoker::SampleSource {
 public:
  LibsvmSource(const std::filesystem::path& path, std::int64_t features)
      : name_(path.string()),
        schema_{{"data", stoker::DType::f32, {features}}, {"label", stoker::DType::i64, {}}} {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) lines_.push_back(line);
    if (!file.eof()) throw std::runtime_error("cannot read " + name_ + ". Check the path.");
  }

  const stoker::Schema& schema() const override { return schema_; }
  std::int64_t size() const override { return std::ssize(lines_); }
  std::string describe() const override { return "LIBSVM file " + name_; }
  std::string origin(std::int64_t row) const override {
    return name_ + ", line " + std::to_string(row + 1);
  }

  // Several workers call this at once. A DataError marks the row as bad, and gains its origin.
  void read(std::int64_t row, stoker::Sample& out) const override {
    std::string_view line = lines_[row];
    out.set<std::int64_t>("label")[0] = number<std::int64_t>(take_word(line));
    const std::span<float> data = out.set<float>("data");  // zeros
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) {
      const std::size_t colon = word.find(':');
      const auto feature = number<std::size_t>(word.substr(0, colon));
      if (colon == std::string_view::npos || feature < 1 || feature > data.size()) {
        throw stoker::DataError("expected FEATURE:VALUE, with a feature from 1 to " +
                                std::to_string(data.size()) + '.');
      }
      data[feature - 1] = number<float>(word.substr(colon + 1));
    }
  }

 private:
  static std::string_view take_word(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
    const std::string_view word = text.substr(0, text.find_first_of(" \t\r"));
    text.remove_prefix(word.size());
    return word;
  }

  template <class Number>
  static Number number(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    Number value{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size()) {
      throw stoker::DataError("expected a number, but found \"" + std::string(word) + "\".");
    }
    return value;
  }

  std::string name_;
  stoker::Schema schema_;
  std::vector<std::string> lines_;
};
