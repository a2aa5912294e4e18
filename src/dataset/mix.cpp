#include <algorithm>
#include <cmath>

#include "core/messages.hpp"
#include "dataset/internals.hpp"

namespace stoker {
namespace {

// So that they add up to 1.
std::vector<double> normalised(std::vector<double> shares) {
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (std::isfinite(shares[i]) && shares[i] >= 0) continue;
    throw option_error(
        "mix: the share of part {} is {}. Give a finite number that is not negative.", i,
        shares[i]);
  }
  const double largest = std::ranges::max(shares);
  if (largest == 0) throw OptionError("mix: every share is 0. Give at least one part more.");
  double sum = 0;
  for (double& share : shares) sum += share = std::abs(share) / largest;  // so it cannot overflow
  for (double& share : shares) share /= sum;
  return shares;
}

}  // namespace

void require_unmixed(const Dataset& data, std::string_view operation) {
  if (source_of(data)->mixture().empty()) return;
  throw option_error("{}: {} would lose its shares. Do this to the parts, and mix them afterwards.",
                     operation, title_of(data));
}

void require_rows_to_draw(const Mixture& mixture, std::string_view operation) {
  for (std::size_t i = 0; i < mixture.size(); ++i) {
    if (mixture[i].size > 0 || mixture[i].share == 0) continue;
    throw option_error("{}: part {} of the mixture has no rows to draw. Leave it out.", operation,
                       i);
  }
}

Dataset mix(const std::vector<Dataset>& parts, const std::vector<double>& shares) {
  if (parts.empty() || parts.size() != shares.size()) {
    throw option_error(
        "mix: there are {} parts and {} shares. Give at least one, and a share for each.",
        parts.size(), shares.size());
  }
  const std::vector<double> fractions = normalised(shares);
  Mixture mixture;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!parts[i].has_size()) {
      throw option_error(
          "mix: {} is read forwards only, so it cannot be drawn from. Use an indexed source, such "
          "as open_csv, or cache it.",
          title_of(parts[i]));
    }
    for (const auto& [size, share] : parts_to_draw_from(*source_of(parts[i]))) {
      mixture.push_back({size, share * fractions[i]});
    }
  }
  require_rows_to_draw(mixture, "mix");
  return join_rows(parts, std::move(mixture), "mix");
}

}  // namespace stoker
