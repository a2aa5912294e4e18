#pragma once

#include <cstddef>

#include "sources/text/text_layout.hpp"

namespace stoker {

/// Throws a DataError that names them all if several columns of `data` hold text, and no row seems
/// to be free of it. The error of a bad row would name only the first.
void refuse_text_columns(const TextLayout& layout, const RowText& row_text, std::size_t rows);

}  // namespace stoker
