#pragma once

#include <cstddef>
#include <cstdint>

#include "core/host_device.hpp"
#include "order/row_order.hpp"
#include "order/steps.hpp"
#include "transform/recipe.hpp"

namespace stoker {

/// Consecutive steps of one epoch, which share a ring slot.
struct Run {
  Steps steps;
  std::int64_t epoch = 0;
  std::int64_t start = 0;  ///< The position of its first step.
  std::int32_t step_count = 0;
  RowOrder order;  ///< Unused for a sequential source.
  std::uint64_t augmentation_key = 0;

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

/// Everything needed to build one field of every batch of a run. All memory is the back end's.
struct AssembleJob {
  Run run;
  Recipe recipe;

  /// Rows [0, resident_rows) of the data set.
  const std::byte* resident = nullptr;
  std::int64_t resident_rows = 0;

  /// The run's other rows. With resident rows, `staged_places` gives the place of each item that
  /// is here; without, they are in item order.
  const std::byte* staged = nullptr;
  const std::int32_t* staged_places = nullptr;

  std::byte* out = nullptr;
  std::size_t batch_stride = 0;  ///< Bytes from one batch of `out` to the next.

  /// The stored bytes of an item, given its row. The row only matters if some are resident.
  [[nodiscard]] STOKER_HOST_DEVICE const std::byte* stored_bytes(std::int64_t item,
                                                                 std::int64_t row) const {
    if (resident_rows == 0) return staged + item * recipe.in_bytes;
    if (row < resident_rows) return resident + row * recipe.in_bytes;
    return staged + std::int64_t{staged_places[item]} * recipe.in_bytes;
  }

  [[nodiscard]] STOKER_HOST_DEVICE std::byte* output_of(std::int64_t step,
                                                        std::int64_t index) const {
    return out + step * batch_stride + index * recipe.out_bytes;
  }
};

}  // namespace stoker
