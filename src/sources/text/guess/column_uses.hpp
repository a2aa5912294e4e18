#pragma once

#include <cstddef>

#include "sources/text/text_layout.hpp"
#include "stoker/csv.hpp"

namespace stoker {

/// Decides which columns of `layout` are data, labels or skipped, and notes the guesses.
/// `written_width` counts trailing delimiters too. Errors: DataError, OptionError.
void assign_columns(TextLayout& layout, const CsvOptions& options, std::size_t written_width);

}  // namespace stoker
