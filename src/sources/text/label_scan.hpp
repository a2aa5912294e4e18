#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "sources/text/text_layout.hpp"
#include "stoker/csv.hpp"

namespace stoker {

/// Looks at the labels of many rows, to tell class numbers, real targets and names apart.
class LabelScan {
 public:
  /// Both must outlive it.
  LabelScan(const TextLayout& layout, const CsvOptions& options);

  /// Ignores a row that is too broken to have a label.
  void count(const Record& record, std::int64_t line);

  /// Whether the labels are names that `classes` does not give.
  [[nodiscard]] bool needs_classes() const;

  /// Those found so far, sorted.
  [[nodiscard]] std::vector<std::string> names() const { return {names_.begin(), names_.end()}; }

  [[nodiscard]] LabelCoding coding() const;

  /// Lines for the description.
  [[nodiscard]] std::string doubts() const;

  /// Whether all labels so far are the same, and they matter for `require_sensible_guess`.
  [[nodiscard]] bool is_suspect() const { return layout_.label_guessed && !varies_; }

  /// Once the whole file is counted: throws DataError if a guessed label cannot be one.
  void require_sensible_guess() const;

 private:
  [[nodiscard]] bool is_whole(std::string_view row) const;
  void count_cell(const Cell& cell, std::string_view row);

  const TextLayout& layout_;
  const CsvOptions& options_;
  std::int64_t cells_ = 0;
  std::int64_t reals_ = 0;
  std::int64_t numbers_ = 0;
  std::int64_t words_ = 0;
  std::int64_t numeric_words_ = 0;
  std::set<std::string, std::less<>> names_;
  std::size_t name_bytes_ = 0;
  std::string first_;
  bool varies_ = false;
  bool seeks_missing_;
  std::string first_missing_;  // its place
};

}  // namespace stoker
