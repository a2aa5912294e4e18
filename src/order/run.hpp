#pragma once

#include <cstdint>

#include "core/host_device.hpp"
#include "order/random.hpp"
#include "order/sampler.hpp"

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

/// Consecutive steps of one epoch, which are assembled together.
struct Run {
  Steps steps;
  Sampler sampler;  ///< For a sequential source, only its seed counts.
  std::int64_t epoch = 0;
  std::int64_t start = 0;  ///< The position of its first step.
  std::int32_t step_count = 0;
  std::uint64_t augmentation_key = 0;

  STOKER_HOST_DEVICE void set_epoch(std::int64_t number) {
    epoch = number;
    sampler.set_epoch(epoch);
    augmentation_key = key_for(Purpose::augmentation, sampler.seed(), epoch);
  }

  [[nodiscard]] STOKER_HOST_DEVICE std::int64_t start_of(std::int64_t step) const {
    return start + step * steps.stride;
  }

  [[nodiscard]] STOKER_HOST_DEVICE std::int64_t rows_in(std::int64_t step) const {
    return steps.rows(start_of(step));
  }

  /// The position of row `index` of this rank's batch.
  [[nodiscard]] STOKER_HOST_DEVICE std::int64_t position_of(std::int64_t step,
                                                            std::int64_t index) const {
    return start_of(step) + steps.rank_offset + index;
  }

  /// The same row's number within the run. Only the last batch can be short, so there are no gaps.
  [[nodiscard]] STOKER_HOST_DEVICE std::int64_t item_of(std::int64_t step,
                                                        std::int64_t index) const {
    return step * steps.batch_size + index;
  }

  [[nodiscard]] std::int64_t item_count() const {
    return step_count == 0 ? 0 : item_of(step_count - 1, rows_in(step_count - 1));
  }
};

}  // namespace stoker
