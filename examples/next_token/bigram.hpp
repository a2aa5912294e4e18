#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace next_token {

/// The smallest language model: for each token, a score for each that may follow.
struct Bigram {
  explicit Bigram(std::size_t tokens)
      : vocabulary(tokens), weights(tokens * tokens), velocity(tokens * tokens) {}

  /// One step of descent with momentum, by how often a batch has each token after each. Those are
  /// whole numbers, so they add up alike on any number of ranks. Returns the mean loss.
  double learn(std::span<const std::int64_t> pairs) {
    constexpr double kRate = 10;
    constexpr double kMomentum = 0.9;
    const auto total = std::reduce(pairs.begin(), pairs.end(), 0.0);
    double loss = 0;
    for (std::size_t first = 0; first < weights.size(); first += vocabulary) {
      const auto scores = std::span(weights).subspan(first, vocabulary);
      const auto counts = pairs.subspan(first, vocabulary);
      const auto seen = std::reduce(counts.begin(), counts.end(), 0.0);
      const double highest = std::ranges::max(scores);
      double sum = 0;
      for (const float score : scores) sum += std::exp(score - highest);
      for (std::size_t next = 0; next < vocabulary; ++next) {
        const double log_chance = scores[next] - highest - std::log(sum);
        const auto count = static_cast<double>(counts[next]);
        loss -= count * log_chance / total;
        float& speed = velocity[first + next];
        speed = static_cast<float>(kMomentum * speed +
                                   kRate * (count - seen * std::exp(log_chance)) / total);
        scores[next] += speed;
      }
    }
    return loss;
  }

  std::size_t vocabulary;
  std::vector<float> weights;
  std::vector<float> velocity;
};

}  // namespace next_token
