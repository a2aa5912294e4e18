#pragma once

#include <cstddef>
#include <span>

namespace stoker {

/// As `gather_rows`, for memory that only a device will read. Wide rows are stored past the cache,
/// which spares fetching every line that they overwrite.
void gather_rows_uncached(std::span<const std::byte* const> rows, std::size_t row_bytes,
                          std::byte* out, const std::byte* const* next_field);

}  // namespace stoker
