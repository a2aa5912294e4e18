#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "sources/text/category_scan.hpp"
#include "sources/text/label_scan.hpp"

namespace stoker {

/// Where the samples of a text are.
struct TextIndex {
  /// Only messages need line numbers, so only a few rows keep theirs.
  static constexpr std::size_t kRowsPerMilestone = 256;

  std::vector<std::uint64_t> offsets;
  std::vector<std::int64_t> milestone_lines;

  // `text` is what was scanned.

  [[nodiscard]] std::string_view text_of(std::size_t row, std::string_view text,
                                         const Syntax& syntax) const {
    return first_record(text.substr(offsets[row]), syntax, false)->text;
  }
  [[nodiscard]] std::int64_t line_of(std::size_t row, std::string_view text,
                                     const Syntax& syntax) const;
};

/// What one pass over the lines of a text has shown.
struct TextScan {
  LabelScan labels;
  CategoryScan categories;
  TextIndex index{};
  std::string doubts{};  ///< Lines for the description.
  bool saw_joined_rows = false;
  std::exception_ptr dead_end{};  ///< Set if it ended at a record that cannot be read.
};

/// Scans `text`, which starts at a file's first sample and reaches its end if `is_whole`. `layout`
/// and `options` must outlive the result. Errors: DataError.
TextScan scan_text(std::string_view text, bool is_whole, const TextLayout& layout,
                   const CsvOptions& options, const Progress& progress = {});

}  // namespace stoker
