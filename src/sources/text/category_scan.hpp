#pragma once

#include <string>
#include <vector>

#include "sources/columns/vocabulary.hpp"
#include "sources/text/text_layout.hpp"
#include "stoker/csv.hpp"

namespace stoker {

/// 1 + the place of a cell in `vocabulary`, or 0.
std::int32_t category_of(const Cell& cell, const Vocabulary& vocabulary);

/// Looks at the categorical columns of many rows, to make their vocabularies or to check given
/// ones.
class CategoryScan {
 public:
  /// `layout` must outlive it. Throws OptionError if the given vocabularies do not suit it.
  CategoryScan(const TextLayout& layout, const CsvOptions& options);

  /// Ignores a row whose cells are out of place. Errors: DataError.
  void count(const Record& record) {
    if (open_columns_ > 0) count_cells(record);
  }

  /// Lines for the description.
  [[nodiscard]] std::string doubts() const;
  [[nodiscard]] std::vector<Vocabulary> vocabularies() &&;

 private:
  struct Findings {
    NameCollector names;
    Cell cell{};             // of the latest row
    bool knows_one = false;  // of the given vocabulary
    bool has_na = false;
    std::string stranger{};  // a name that it lacks
  };

  void count_cells(const Record& record);
  [[nodiscard]] bool cut(const Record& record);
  [[nodiscard]] std::string place_of(std::size_t category) const;

  const TextLayout& layout_;
  std::vector<Vocabulary> given_;
  std::vector<Findings> columns_;
  std::size_t open_columns_;  // of which more is to be learnt
};

}  // namespace stoker
