#pragma once

#include <memory>
#include <vector>

#include "backends/backend.hpp"
#include "core/columns.hpp"
#include "loader/memory_plan.hpp"
#include "loader/side_readers.hpp"
#include "stoker/reports.hpp"

namespace stoker {

/// What all of a loader's slots work with, and none changes: the back end, the recipes, and the
/// device memory outside the ring. It does not hold the data set, which batches may outlive.
struct Workshop {
  /// Allocates the fixed memory; `upload` fills it. Throws OutOfMemory.
  Workshop(std::shared_ptr<Backend> hardware, StreamView callers_stream, Schema stored,
           std::vector<FieldTransform> compiled, MemoryPlan plan);

  /// Throws DataError if a transform would refuse the value that sample `row` has in a field.
  /// `stored(field)` gives its address.
  template <class Stored>
  void check_values(std::int64_t row, const Stored& stored) const {
    for (const std::size_t field : checked_fields) {
      transforms[field].check_value(stored(field), row);
    }
  }

  /// The same for rows that have been read into `columns`.
  void check_values(std::span<const std::int64_t> rows, const ColumnSet& columns) const;

  /// For a slot whose device memory starts at `slot`. `staged` is empty if every row is resident.
  [[nodiscard]] std::vector<FieldJob> field_jobs(std::byte* slot, const ColumnSet& staged) const;

  [[nodiscard]] Plan plan(std::size_t slots) const;

  std::shared_ptr<Backend> backend;
  StreamView stream;       ///< The caller's, in a form that any thread can order work with.
  StreamView copy_stream;  ///< The caller's as given, so that waiting for it covers `copy_to`.
  SideReaders side_readers;
  Schema schema;
  std::vector<FieldTransform> transforms;
  std::vector<std::size_t> checked_fields;
  MemoryPlan memory_plan;

  Memory memory;  ///< The tables of means and scales, then the resident rows.
  std::vector<Recipe> recipes;
  ColumnSet resident;
};

/// Waits for all that is queued on `stream`, without spinning. Gives up if the device has failed.
void drain(Backend& backend, StreamView stream, Event* spare) noexcept;

}  // namespace stoker
