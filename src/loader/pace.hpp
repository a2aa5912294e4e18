#pragma once

#include <cstddef>
#include <cstdint>

#include "loader/requirements.hpp"

namespace stoker {

/// The workers and the length of run that would be quickest, whatever memory that takes. Both
/// depend on how many rows are resident.
class Pace {
 public:
  /// `needs` must outlive it. Throws OptionError if a batch fits no machine.
  explicit Pace(const Requirements& needs);

  /// As Storage::cheap, given where the files are and what is done to the rows.
  [[nodiscard]] bool has_cheap_rows() const { return has_cheap_rows_; }

  // As MemoryPlan's.
  [[nodiscard]] int threads(std::int64_t resident_rows) const;
  [[nodiscard]] bool caller_helps(std::int64_t resident_rows) const;
  [[nodiscard]] bool slow_start(std::int64_t resident_rows) const;

  /// In a run.
  [[nodiscard]] std::int64_t wanted_steps(std::int64_t resident_rows) const;
  /// In the shortest run over which a GPU's calls are spread thinly.
  [[nodiscard]] std::int64_t steps_to_share_calls() const;

 private:
  [[nodiscard]] std::int64_t steps_in(std::size_t run_bytes, std::size_t row_bytes) const;

  const Requirements& needs_;
  std::int64_t rows_;
  std::int64_t batch_rows_;
  Storage storage_;
  bool resizes_on_host_;
  bool has_cheap_rows_;
  std::size_t stored_row_ = 0;  // in bytes
  std::size_t widest_row_ = 0;  // that, or as it is delivered
};

}  // namespace stoker
