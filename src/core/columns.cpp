#include "core/columns.hpp"

namespace stoker {

std::size_t block_bytes(const Schema& schema, std::size_t rows) {
  std::size_t bytes = 0;
  for (const Field& field : schema) bytes += round_up(size_of(field) * rows, kColumnAlignment);
  return bytes;
}

ColumnSet columns_in(std::byte* block, const Schema& schema, std::size_t rows) {
  ColumnSet columns(rows);
  for (const Field& field : schema) {
    columns.add(block, size_of(field));
    block += round_up(size_of(field) * rows, kColumnAlignment);
  }
  return columns;
}

}  // namespace stoker
