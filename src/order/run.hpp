#pragma once

#include <cstdint>

#include "core/host_device.hpp"
#include "order/random.hpp"
#include "order/row_order.hpp"
#include "order/steps.hpp"

namespace stoker {

/// Consecutive steps of one epoch, which are assembled together.
struct Run {
  Steps steps;
  RowOrder order;  ///< Unused for a sequential source.
  std::uint64_t seed = 0;
  std::int64_t epoch = 0;
  std::int64_t start = 0;  ///< The position of its first step.
  std::int32_t step_count = 0;
  std::uint64_t augmentation_key = 0;

  STOKER_HOST_DEVICE void set_epoch(std::int64_t number) {
    epoch = number;
    order.set_key(key_for(Purpose::order, seed, epoch));
    augmentation_key = key_for(Purpose::augmentation, seed, epoch);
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
