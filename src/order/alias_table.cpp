#include "order/alias_table.hpp"

#include <algorithm>
#include <cmath>

namespace stoker {
namespace {

// Weights as whole numbers, of which the mean one is `full()`. From there on nothing rounds.
class Masses {
 public:
  explicit Masses(std::span<const double> weights)
      : weights_(weights),
        heaviest_(std::ranges::max_element(weights) - weights.begin()),
        largest_(weights[heaviest_]),
        shift_(std::popcount(alias_mask_for(weights.size())) + 1) {
    double sum = 0;
    for (const double weight : weights) sum += weight / largest_;  // which cannot overflow
    scale_ = static_cast<double>(full()) * static_cast<double>(weights.size()) / sum;
  }

  [[nodiscard]] std::size_t heaviest() const { return heaviest_; }
  [[nodiscard]] std::int64_t full() const { return std::int64_t{1} << (63 - shift_); }
  [[nodiscard]] std::int64_t of(std::size_t row) const {
    return static_cast<std::int64_t>(weights_[row] / largest_ * scale_);
  }

  // For a row that keeps `mass`, which is less than full.
  [[nodiscard]] std::uint64_t entry(std::int64_t mass, std::size_t alias) const {
    return static_cast<std::uint64_t>(mass) << (shift_ + 1) | alias;
  }

  // The first row from `row` on that is at least full, or less than that; or the end.
  [[nodiscard]] std::size_t next(std::size_t row, bool heavy) const {
    while (row < weights_.size() && (of(row) >= full()) != heavy) ++row;
    return row;
  }

 private:
  std::span<const double> weights_;
  std::size_t heaviest_;
  double largest_;
  int shift_;
  double scale_ = 0;
};

}  // namespace

// One index sweeps the light rows and one the heavy, so it needs no memory but the table. A heavy
// row fills up light ones until it is light itself, and is then filled up by the next heavy one.
void build_alias_table(std::span<const double> weights, std::uint64_t* entries) {
  const Masses masses(weights);
  const std::size_t end = weights.size();
  std::size_t light = masses.next(0, false);
  std::size_t heavy = masses.next(0, true);
  std::int64_t left = heavy < end ? masses.of(heavy) : 0;
  while (heavy < end) {
    if (left >= masses.full() && light < end) {
      const std::int64_t mass = masses.of(light);
      entries[light] = masses.entry(mass, heavy);
      left -= masses.full() - mass;
      light = masses.next(light + 1, false);
      continue;
    }
    const std::size_t next = masses.next(heavy + 1, true);
    const bool topped_up = left < masses.full() && next < end;
    entries[heavy] = topped_up ? masses.entry(left, next) : masses.entry(0, heavy);
    if (next < end) left = masses.of(next) - (topped_up ? masses.full() - left : 0);
    heavy = next;
  }
  // What rounding has left over.
  for (; light < end; light = masses.next(light + 1, false)) {
    entries[light] = masses.entry(masses.of(light), masses.heaviest());
  }
}

}  // namespace stoker
