#pragma once

#include <map>
#include <optional>
#include <random>

#include "support/files.hpp"
#include "support/samples.hpp"

// Random stacks of sources and views, each with a naive model of its rows.
namespace stoker::test {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  /// Both ends count.
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(engine_() % (most - least + 1));
  }
  bool one_in(int times) { return between(1, times) == 1; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

/// The fields `data` and `label`, which every stack has.
struct ModelRow {
  std::vector<float> data;
  std::int64_t label;
  bool operator==(const ModelRow&) const = default;
};

/// All that an augment may depend on, besides the row's values.
struct Place {
  std::uint64_t seed = 0;
  std::int64_t epoch = 0;
  std::int64_t position = 0;
  int augments_before = 0;
  std::int64_t row = 0;
};

struct Stack {
  Dataset data;
  std::string recipe;
  /// Nothing for a bad row.
  std::function<std::optional<ModelRow>(std::int64_t row, Place place)> read;
  /// The size of each part of a mixture, or else the one size, even of a stream.
  Rows sizes;
  int augments = 0;
  /// Only of a mixture: the same shares of `numbered` parts.
  std::function<Dataset(std::span<const std::int64_t> sizes)> mixed{};

  [[nodiscard]] bool has_sequences() const { return data.schema()[0].shape[0] == kVariable; }
  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] std::size_t part_with(std::int64_t row) const;
  /// Data that a loader goes through in the same order, and that is nothing but that.
  [[nodiscard]] Dataset plain() const;
};

/// The stack with windows or a packing over it, if it allows that.
std::optional<Stack> regrouped(const Stack& base, Dice& dice);

/// `folder` takes its files.
Stack random_stack(Dice& dice, const Folder& folder);

/// Those of one length stay in their order.
template <class T, class LengthOf>
void sort_longest_first(std::span<T> items, const LengthOf& length_of) {
  std::multimap<std::int64_t, T, std::greater<>> sorted;
  for (const T& item : items) sorted.emplace(length_of(item), item);
  for (std::size_t i = 0; const auto& [length, item] : sorted) items[i++] = item;
}

}  // namespace stoker::test
