#pragma once

#include <memory>

#include "loader/memory_plan.hpp"

namespace stoker {

/// The first rows of a data set, as stored, in device memory. Once filled they never change, and
/// are never evicted.
struct ResidentRows : std::enable_shared_from_this<ResidentRows> {
  std::shared_ptr<Backend> backend;
  std::int64_t count = 0;
  Memory memory;
  ColumnSet columns;
  std::byte* values = nullptr;  ///< Of sequences, after the columns.
  Faults faults;
};

/// One loader's resident rows, which may be another's too, and which of them it cannot use.
class ResidentStore {
 public:
  /// Only allocates. Throws OutOfMemory.
  ResidentStore(const std::shared_ptr<Backend>& backend, const Requirements& needs,
                const MemoryPlan& plan);

  /// Reads the rows unless they are shared, and waits until they have arrived. A fault is only
  /// noted, so that it spoils the same batch as when streamed; but of very many, one is thrown.
  void fill(const Requirements& needs);

  [[nodiscard]] const ResidentRows& rows() const { return *rows_; }
  [[nodiscard]] const Faults& faults() const { return faults_; }
  [[nodiscard]] Residency residency(const std::int32_t* staged_places) const;

 private:
  void read_rows(const Requirements& needs);
  void upload_bad_rows() const;

  Backend& backend_;
  std::shared_ptr<ResidentRows> own_;  // null if they are another loader's
  std::shared_ptr<const ResidentRows> rows_;
  Faults faults_;    // theirs, and what the transforms refuse
  Memory bad_rows_;  // a bit for each row, if the device replaces them
};

}  // namespace stoker
