#pragma once

#include "backends/backend.hpp"
#include "core/row_source.hpp"

namespace stoker {

/// The first rows of a data set, as stored, in device memory. They are never evicted.
class ResidentStore {
 public:
  /// Only allocates. Throws OutOfMemory.
  ResidentStore(Backend& backend, const Schema& schema, std::int64_t rows);

  /// Reads the rows, and waits until they have arrived. A bad row is only noted, so that it spoils
  /// the same batch as when streamed; but if there are very many, the first one's error is thrown.
  void fill(const RowSource& source, const LoaderOptions& options);

  [[nodiscard]] const ColumnSet& columns() const { return columns_; }
  [[nodiscard]] const BadRows& bad_rows() const { return bad_rows_; }

 private:
  Backend& backend_;
  Schema schema_;
  std::int64_t rows_;
  Memory memory_;
  ColumnSet columns_;
  BadRows bad_rows_;
};

}  // namespace stoker
