#pragma once

#include <functional>

#include "core/machine.hpp"
#include "core/read_ahead.hpp"
#include "stoker/progress.hpp"

namespace stoker {

/// Goes through the first rows of a source with a size, a load at a time, on several threads.
class ParallelPass {
 public:
  /// Some consecutive rows.
  struct Load {
    std::int64_t first;
    std::int64_t count;
  };
  /// Gets faults by row, soon after they are found, one call at a time. It may throw.
  using OnFaults = std::function<void(Faults&)>;

  static int usual_threads() { return std::min(usable_cores(), kMostCpuWorkers); }

  /// `source` must outlive it.
  ParallelPass(const RowSource& source, std::int64_t rows, int threads = usual_threads(),
               bool reads_ahead = true);

  [[nodiscard]] std::int64_t most_rows_in_a_load() const { return load_rows_; }

  /// Calls `use` with each load in turn, and `progress` after it.
  void for_each_load(const Progress& progress, const std::function<void(Load)>& use) const;

  /// Reads a load into `out`, which starts with its first row.
  void read(Load load, const ColumnSet& out, const OnFaults& on_faults);

 private:
  std::int64_t rows_;
  int threads_;
  std::int64_t load_rows_;
  std::unique_ptr<Reader> reader_;
  ReadAhead ahead_;
  ScratchPool scratch_;
};

}  // namespace stoker
