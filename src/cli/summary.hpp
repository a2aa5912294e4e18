#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <stoker/stoker.hpp>
#include <string>
#include <vector>

namespace stoker::cli {

/// Of the finite values of one channel.
class Moments {
 public:
  void add(double value);
  /// Not together with `add`.
  void add_many(double count, double sum, double squares);

  [[nodiscard]] double mean() const { return origin_ + sum_ / count_; }
  [[nodiscard]] double deviation() const;

 private:
  double count_ = 0;
  double origin_ = 0;  // sums are taken about the first value, which keeps small deviations
  double sum_ = 0;
  double squares_ = 0;
};

struct FieldSummary {
  Field field;
  Layout layout;
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  std::int64_t not_finite = 0;
  std::vector<Moments> channels{};
  std::size_t bytes = 0;  ///< Of all samples.
  Shape least_shape{};    ///< If it varies: the least of each extent.
  Shape most_shape{};
};

/// What one pass over a data set has shown.
struct Summary {
  std::int64_t samples = 0;
  std::vector<FieldSummary> fields;
  std::map<double, std::int64_t> class_counts;  ///< Empty unless labels are classes.
  std::vector<std::string> errors;              ///< Of the first few bad rows.
};

/// A flat sample's channels are its columns, and a two-dimensional sample has one.
Summary summarise(const Dataset& data, std::optional<Layout> stored_layout);

}  // namespace stoker::cli
