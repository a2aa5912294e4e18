#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "loader/slot.hpp"
#include "loader/upload.hpp"
#include "stoker/loader.hpp"

namespace stoker {

/// Gets a run's rows from the source into a slot.
class Feed {
 public:
  virtual ~Feed() = default;

  /// The run that starts at `start`. If the epoch's size is unknown, `fill` may cut it short.
  [[nodiscard]] virtual Run run_from(Position start) const = 0;

  /// How many parts of the run can be filled at once.
  [[nodiscard]] virtual int parts_of(const Run& run) const = 0;

  /// A bad row spoils its step through Slot::fail. What is thrown spoils the whole run.
  virtual void fill(Slot& slot, int part) = 0;
};

std::unique_ptr<Feed> make_indexed_feed(std::shared_ptr<const Source> source,
                                        const Workshop& workshop, const LoaderOptions& options,
                                        BadRows bad_resident_rows);

/// Its runs must be filled one at a time.
std::unique_ptr<Feed> make_sequential_feed(const Dataset& data, const Workshop& workshop,
                                           const LoaderOptions& options);

/// A run as long as a slot and the epoch allow, without its order.
inline Run longest_run(const Blueprint& blueprint, std::uint64_t seed, Position start) {
  const std::int64_t steps =
      std::min<std::int64_t>(blueprint.slot.steps, blueprint.steps.count_from(start.sample));
  return {.steps = blueprint.steps,
          .epoch = start.epoch,
          .start = start.sample,
          .step_count = static_cast<std::int32_t>(steps),
          .order = {},
          .augmentation_key = key_for(Purpose::augmentation, seed, start.epoch)};
}

/// Where the loader stands after the first `steps` steps of `run`.
inline Position position_after(const Run& run, std::int32_t steps) {
  const std::int64_t next = run.start_of(steps);
  return run.steps.exists(next) ? Position{run.epoch, next} : Position{run.epoch + 1, 0};
}

}  // namespace stoker
