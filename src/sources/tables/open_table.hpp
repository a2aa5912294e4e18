#pragma once

#include <cstddef>

#include "sources/tables/table.hpp"

namespace stoker::tables {

/// The most that decoded rows may take before they are streamed.
std::size_t memory_for_rows();

/// Chooses the columns, numbers their text, and decodes or streams the rows.
Dataset open_table(Table table, const TableOptions& options,
                   std::size_t memory = memory_for_rows());

/// As `from_arrow`, with that much memory.
Dataset open_stream(ArrowArrayStream* stream, const TableOptions& options, std::size_t memory);

}  // namespace stoker::tables
