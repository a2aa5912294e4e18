#pragma once

#include <cstdint>

#include "core/host_device.hpp"
#include "stoker/loader_options.hpp"

namespace stoker {

/// The size of an epoch whose end has not been seen yet. Leaves room for sums of positions.
inline constexpr std::int64_t kUnknownSize = std::int64_t{1} << 62;

/// How an epoch's positions are dealt into steps, and a step's into ranks. A step is named by the
/// position at which it starts.
struct Steps {
  std::int64_t batch_size = 0;
  std::int64_t stride = 0;       ///< Positions in a step, over all ranks.
  std::int64_t rank_offset = 0;  ///< Where this rank's batch starts within a step.
  std::int64_t epoch_size = kUnknownSize;
  LastBatch last_batch = LastBatch::keep;

  /// Whether a step starts at `start`. All ranks agree.
  [[nodiscard]] STOKER_HOST_DEVICE bool exists(std::int64_t start) const {
    return epoch_size - start >= (last_batch == LastBatch::drop ? stride : 1);
  }

  /// Rows of this rank's batch that are not padding.
  [[nodiscard]] STOKER_HOST_DEVICE std::int64_t valid_rows(std::int64_t start) const {
    const std::int64_t left = epoch_size - start - rank_offset;
    return left < 0 ? 0 : left < batch_size ? left : batch_size;
  }

  [[nodiscard]] STOKER_HOST_DEVICE std::int64_t rows(std::int64_t start) const {
    return last_batch == LastBatch::pad ? batch_size : valid_rows(start);
  }

  /// The steps left in the epoch from `start` on.
  [[nodiscard]] std::int64_t count_from(std::int64_t start) const {
    if (!exists(start)) return 0;
    const std::int64_t left = epoch_size - start;
    return last_batch == LastBatch::drop ? left / stride : (left - 1) / stride + 1;
  }
};

}  // namespace stoker
