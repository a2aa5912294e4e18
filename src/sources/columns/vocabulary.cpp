#include "sources/columns/vocabulary.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace stoker {

Vocabulary::Vocabulary(std::vector<std::string> names, Option option) : names_(std::move(names)) {
  if (names_.size() > kMaxVocabularyNames) {
    throw option_error("{} has {} names for one column, and the limit is {}. Leave rare ones out.",
                       option, names_.size(), kMaxVocabularyNames);
  }
  numbers_.reserve(names_.size());
  for (const std::string& name : names_) {
    if (!numbers_.emplace(name, numbers_.size() + 1).second) {
      throw option_error("{} has {} twice for one column. Name it once.", option, in_quotes(name));
    }
  }
}

std::vector<Vocabulary> given_vocabularies(const std::vector<std::vector<std::string>>& given,
                                           std::size_t columns, std::string_view file) {
  if (given.size() != columns) {
    throw option_error("{}: {} has {} lists and {} names {} columns. Give a list for each column.",
                       file, Option("vocabularies"), given.size(), Option("categorical"), columns);
  }
  std::vector<Vocabulary> vocabularies;
  vocabularies.reserve(columns);
  for (const auto& names : given) vocabularies.emplace_back(names, Option("vocabularies"));
  return vocabularies;
}

std::vector<std::vector<std::string>> names_in(const std::vector<Vocabulary>& vocabularies) {
  std::vector<std::vector<std::string>> names(vocabularies.size());
  std::ranges::transform(vocabularies, names.begin(), &Vocabulary::names);
  return names;
}

void NameCollector::add(std::string_view name) {
  if (has(name)) return;
  bytes_ += name.size();
  if (names_.size() == kMaxVocabularyNames || bytes_ > kMaxVocabularyBytes) {
    throw data_error(
        "{} holds more than the limit of {} different names or {}. Leave it out, or list the "
        "common ones in {}.",
        place_, kMaxVocabularyNames, readable_bytes(kMaxVocabularyBytes), option_);
  }
  names_.emplace(name);
}

void NameCollector::add_all(const NameCollector& other) {
  for (const std::string& name : other.names_) add(name);
}

std::vector<std::string> NameCollector::sorted(bool numbers_by_value) const {
  std::vector<std::pair<double, std::string_view>> keys;
  keys.reserve(names_.size());
  for (const std::string& name : names_) {
    double value = 0;
    const char* const end = name.data() + name.size();
    numbers_by_value = numbers_by_value && !name.empty() &&
                       std::from_chars(name.data(), end, value).ptr == end && !std::isnan(value);
    keys.emplace_back(value, name);
  }
  if (numbers_by_value) {
    std::ranges::sort(keys);
  } else {
    std::ranges::sort(keys, {}, [](const auto& key) { return key.second; });
  }
  std::vector<std::string> names(keys.size());
  std::ranges::transform(keys, names.begin(), [](const auto& key) { return key.second; });
  return names;
}

}  // namespace stoker
