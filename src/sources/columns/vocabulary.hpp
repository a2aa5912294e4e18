#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/messages.hpp"

// How the names in a column become numbers, in text and in tables alike.
namespace stoker {

inline constexpr std::size_t kMaxVocabularyNames = std::size_t{1} << 24;
inline constexpr std::size_t kMaxVocabularyBytes = std::size_t{1} << 30;

/// Immutable, so several threads may use it at once.
class Vocabulary {
 public:
  Vocabulary() = default;
  /// Throws an OptionError that blames `option` if a name comes twice.
  Vocabulary(std::vector<std::string> names, Option option);
  Vocabulary(Vocabulary&&) = default;
  Vocabulary& operator=(Vocabulary&&) = default;
  ~Vocabulary() = default;

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// 1 + its place, or 0 if it has none.
  [[nodiscard]] std::int32_t number_of(std::string_view name) const {
    const auto found = numbers_.find(name);
    return found != numbers_.end() ? found->second : 0;
  }

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string_view, std::int32_t> numbers_;  // of views into `names_`
};

/// The vocabularies that a user gave for `columns` categorical columns of `file`. Throws
/// OptionError unless there is one for each.
std::vector<Vocabulary> given_vocabularies(const std::vector<std::vector<std::string>>& given,
                                           std::size_t columns, std::string_view file);

std::vector<std::vector<std::string>> names_in(const std::vector<Vocabulary>& vocabularies);

/// Gathers the distinct names of one column.
class NameCollector {
 public:
  /// `place` is the file and the column, and `option` what lists its names, for messages.
  NameCollector(std::string place, Option option) : place_(std::move(place)), option_(option) {}

  [[nodiscard]] std::size_t size() const { return names_.size(); }
  [[nodiscard]] bool has(std::string_view name) const { return names_.contains(name); }
  /// Throws DataError past the limits of a vocabulary.
  void add(std::string_view name);
  void add_all(const NameCollector& other);

  /// By their bytes; or if `numbers_by_value` and all are numbers, by value.
  [[nodiscard]] std::vector<std::string> sorted(bool numbers_by_value) const;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::string place_;
  Option option_;
  std::unordered_set<std::string, Hash, std::equal_to<>> names_;
  std::size_t bytes_ = 0;
};

}  // namespace stoker
