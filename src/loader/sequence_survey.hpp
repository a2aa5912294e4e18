#pragma once

#include <memory>
#include <vector>

#include "dataset/sequences.hpp"
#include "stoker/loader_options.hpp"

namespace stoker {

/// What one sequence takes among others, which all stay aligned.
inline std::size_t stored_value_bytes(std::int64_t length, std::size_t item_bytes) {
  return round_up(length * item_bytes, sizeof(double));
}

/// What a plan needs to know of the lengths in a source. Empty if it has no sequences.
struct SequenceSurvey {
  /// Of one field. A guess, unless `is_exact`.
  struct Spread {
    std::int64_t mean = 0;
    std::int64_t longest = 0;
  };

  std::vector<Spread> spreads;
  bool is_exact = false;  ///< All rows were measured, and will be as they were.
  /// Of all rows to group them, and else of as many as might be resident. May be null.
  std::shared_ptr<const Lengths> lengths;
  /// Where the values of each of the rows that might be resident would start, and then their end.
  std::vector<std::size_t> starts;

  /// Of so many resident rows.
  [[nodiscard]] std::size_t value_bytes(std::int64_t rows) const {
    return starts.empty() ? 0 : starts[rows];
  }
};

/// Reads no more than the options call for. `room` is the most that resident rows could take, and 0
/// if none will be. Throws whatever fails and is no bad row.
SequenceSurvey survey_sequences(const SourcePtr& source, const LoaderOptions& options,
                                std::size_t room);

}  // namespace stoker
