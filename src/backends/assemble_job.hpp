#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/host_device.hpp"
#include "core/scratch.hpp"
#include "order/run.hpp"
#include "transform/recipe.hpp"

// What a back end is told in order to build batches. All addresses are of its own memory.
namespace stoker {

/// Where a stored row lies: among the resident rows, or among those staged for the run.
struct Place {
  bool resident;
  std::int64_t index;
};

/// Which rows are resident, and how to find the others.
struct Residency {
  std::int64_t rows = 0;  ///< Rows [0, rows) of the data set.

  /// If only some are resident: each item's place among the staged rows, or -1 if it is not staged.
  /// If none are, they are staged in item order. Below -1, see `chosen`.
  const std::int32_t* staged_places = nullptr;

  /// If all are resident and bad ones are replaced: a bit for each row, set if it is bad.
  const std::uint64_t* bad_rows = nullptr;

  /// Among `staged_places`: a resident row that the host has put in the place of the order's.
  static constexpr std::int32_t chosen(std::int64_t row) {
    return static_cast<std::int32_t>(-2 - row);
  }

  /// `row` is the one at `position`, or anything if none are resident.
  [[nodiscard]] STOKER_HOST_DEVICE Place place_of(std::int64_t item, std::int64_t row,
                                                  const Sampler& order,
                                                  std::int64_t position) const {
    if (rows == 0) return {false, item};
    if (staged_places != nullptr) {
      const std::int32_t place = staged_places[item];
      return place >= 0 ? Place{false, place} : Place{true, place == -1 ? row : -2 - place};
    }
    if (bad_rows == nullptr) return {true, row};
    for (int attempt = 0; is_bad(row) && attempt < kStandInTries; ++attempt) {
      row = order.stand_in(position, attempt);
    }
    return {true, row};
  }

  [[nodiscard]] STOKER_HOST_DEVICE bool is_bad(std::int64_t row) const {
    return (bad_rows[row >> 6] >> (row & 63) & 1) != 0;
  }
};

/// Where one field comes from, what is done to it, and where it goes.
struct FieldJob {
  Recipe recipe;
  const std::byte* resident = nullptr;
  const std::byte* staged = nullptr;
  std::byte* out = nullptr;
  std::size_t batch_stride = 0;  ///< Bytes from one batch of `out` to the next.
  /// In host memory, for a sequence. Null if all rows are resident and padded to one width.
  const RunShapes* shapes = nullptr;

  [[nodiscard]] STOKER_HOST_DEVICE const std::byte* stored_bytes(Place place) const {
    return (place.resident ? resident : staged) + place.index * recipe.in_bytes;
  }

  [[nodiscard]] STOKER_HOST_DEVICE std::byte* output_of(std::int64_t step,
                                                        std::int64_t index) const {
    return out + step * batch_stride + index * recipe.out_bytes;
  }
};

/// A run of one step that lives on the device and moves on by itself, so that the same launch
/// builds the next batch each time.
struct StepCounter {
  Run run;
  std::uint32_t readers = 0;  ///< For the back end: how many have read `run` in this launch.

  STOKER_HOST_DEVICE void advance() {
    run.start = run.start_of(1);
    if (run.steps.exists(run.start)) return;
    run.start = 0;
    run.set_epoch(run.epoch + 1);
  }
};

/// Everything needed to build every batch of a run.
struct AssembleJob {
  Run run;
  Residency residency;
  std::span<const FieldJob> fields;  ///< In host memory, unchanged until the job is done.

  /// If set, its run is built and then advanced. `run` only gives the size of a batch.
  StepCounter* counter = nullptr;

  Scratch* scratch =
      nullptr;  ///< For the CPU to resize in. Only this job uses it until it is done.
};

}  // namespace stoker
