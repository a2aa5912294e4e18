#include "sources/usual_names.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "core/messages.hpp"
#include "core/text.hpp"

namespace stoker {
namespace {

struct Stems {
  std::string_view data;
  std::string_view label;
};

// Earlier ones win.
constexpr auto kUsualStems = std::to_array<Stems>({{"data", "label"},
                                                   {"data", "target"},
                                                   {"x", "y"},
                                                   {"image", "label"},
                                                   {"feature", "label"},
                                                   {"feature", "target"},
                                                   {"input", "target"},
                                                   {"input", "label"}});

// What stands around the word `stem` or its plural: "X_train" has "*_train" around "x". A group may
// be named as a set is, so the last such word counts.
std::optional<std::string> around(std::string_view stem, std::string_view name) {
  std::string words = formatted("_{}_", lower_case(name));
  std::ranges::replace(words, '/', '_');
  for (const std::string& word : {formatted("_{}_", stem), formatted("_{}s_", stem)}) {
    const std::size_t at = words.rfind(word);
    if (at == std::string::npos) continue;
    words.replace(at + 1, word.size() - 2, "*");
    return words.substr(1, words.size() - 2);
  }
  return std::nullopt;
}

struct Pair {
  std::string_view data;
  std::string_view label;
  std::string pattern;
};

// Each of `features` that has a label among `labels`, with the most usual one.
std::vector<Pair> pairs_of(std::span<const std::string> features,
                           std::span<const std::string> labels) {
  std::vector<Pair> pairs;
  std::vector<bool> paired(features.size());
  for (const Stems& stems : kUsualStems) {
    std::map<std::string, std::string_view> by_pattern;
    for (const std::string& name : labels) {
      if (const auto pattern = around(stems.label, name)) by_pattern.emplace(*pattern, name);
    }
    for (std::size_t i = 0; i < features.size(); ++i) {
      const auto label = by_pattern.find(around(stems.data, features[i]).value_or(""));
      if (paired[i] || label == by_pattern.end()) continue;
      pairs.push_back({features[i], label->second, label->first});
      paired[i] = true;
    }
  }
  return pairs;
}

}  // namespace

std::optional<std::string> usual_data(std::span<const std::string> names, std::string_view label) {
  std::vector<std::string> others(names.begin(), names.end());
  if (!label.empty()) std::erase(others, label);
  if (others.size() == 1) return others[0];
  std::vector<Pair> pairs = pairs_of(others, names);
  const std::array named = {std::string(label)};
  if (!label.empty()) {
    // Features that would take this label unasked come before those that merely could.
    std::erase_if(pairs, [&](const Pair& pair) { return pair.label != label; });
    if (pairs.empty()) pairs = pairs_of(others, named);
  }
  const auto is_training = [](const Pair& pair) {
    return around("train", pair.pattern) || around("training", pair.pattern);
  };
  if (std::ranges::any_of(pairs, is_training)) {
    std::erase_if(pairs,
                  [&](const Pair& pair) { return pair.pattern != "*" && !is_training(pair); });
  }
  for (const std::string_view pattern : {"*", "*_train", "train_*", "*_test", "test_*"}) {
    const auto found = std::ranges::find(pairs, pattern, &Pair::pattern);
    if (found != pairs.end()) return std::string(found->data);
  }
  return pairs.size() == 1 ? std::optional<std::string>(pairs[0].data) : std::nullopt;
}

std::optional<std::string> usual_label(std::span<const std::string> names, std::string_view data) {
  const std::array named = {std::string(data)};
  const std::vector<Pair> pairs = pairs_of(named, names);
  return pairs.empty() ? std::nullopt : std::optional<std::string>(pairs[0].label);
}

}  // namespace stoker
