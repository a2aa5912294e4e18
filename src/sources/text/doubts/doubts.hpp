#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sources/text/text_layout.hpp"

// Values that read without an error, but perhaps not as they were meant. Each function returns
// lines for the description, and nothing for an ordinary table.
namespace stoker {

/// Whole numbers in the data of `row` that f32 cannot hold.
std::string doubt_rounding(const TextLayout& layout, std::string_view row, std::int64_t line);

/// Several columns of `data` that hold text, if no row seems to be free of it. The error of a bad
/// row names only the first.
std::string doubt_text_columns(const TextLayout& layout, const RowText& row_text, std::size_t rows);

/// A last row that sums up the others. Reads them all only if a few suggest it.
std::string doubt_totals(const TextLayout& layout, const RowText& row_text, std::size_t rows,
                         std::int64_t last_line);

/// Names that are amounts, or two spellings of one.
std::string doubt_class_names(const TextLayout& layout, const std::vector<std::string>& names);

}  // namespace stoker
