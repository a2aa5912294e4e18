#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sources/tables/cells.hpp"

namespace stoker::tables {

enum class Flaw : std::uint8_t {
  missing,
  unfit,         ///< For the dtype.
  other_length,  ///< Than the field's.
  too_long,      ///< For a sample.
  unknown_class,
  stray_index,  ///< In a sparse vector.
};

/// Any number of rows may be bad, so the words for one are found only when it is read.
struct OddCell {
  std::int64_t row;
  std::uint32_t column;  ///< In the choice.
  Flaw flaw;
  std::string value{};
};

/// What decoding some rows has shown.
class Findings {
 public:
  /// Of a categorical column, beside its vocabulary.
  struct Acquaintance {
    bool knows_one = false;
    std::optional<std::string> stranger{};
  };

  /// Before those rows are decoded, which come after all others so far.
  void begin(Span rows) {
    first_row_ = rows.first;
    sorted_ = bad_cells.size();
    is_bad_.assign(rows.count, false);
  }
  /// Only the first of a row is kept.
  void add_bad(OddCell cell) {
    if (is_bad_[cell.row - first_row_]) return;
    is_bad_[cell.row - first_row_] = true;
    bad_cells.push_back(std::move(cell));
  }
  void end() { std::ranges::sort(bad_cells.begin() + sorted_, bad_cells.end(), {}, &OddCell::row); }

  std::vector<OddCell> bad_cells;        ///< In the order of their rows.
  std::optional<OddCell> rounded;        ///< A whole number that `data` holds only roughly.
  std::optional<OddCell> missing_label;  ///< The first that `missing` stood in for, if doubted.
  std::vector<Acquaintance> categories;
  bool points_into_file = false;

 private:
  std::int64_t first_row_ = 0;
  std::size_t sorted_ = 0;
  std::vector<bool> is_bad_;
};

/// Where the cells that are being decoded belong.
struct Whereabouts {
  Findings& findings;
  std::uint32_t column;
  std::int64_t row;       ///< Of the first.
  std::int64_t step = 0;  ///< To the row of the next.

  [[nodiscard]] OddCell odd(std::int64_t i, Flaw flaw, std::string value = {}) const {
    return {row + i * step, column, flaw, std::move(value)};
  }
  void report(std::int64_t i, Flaw flaw, std::string value = {}) const {
    findings.add_bad(odd(i, flaw, std::move(value)));
  }
};

}  // namespace stoker::tables
