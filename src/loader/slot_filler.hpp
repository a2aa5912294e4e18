#pragma once

#include <cstdint>
#include <memory>

#include "loader/position.hpp"
#include "loader/slot.hpp"
#include "stoker/loader.hpp"

namespace stoker {

/// Gets a run's rows from the source into a slot.
class SlotFiller {
 public:
  SlotFiller(const Dataset& data, const LoaderContext& context, const LoaderOptions& options)
      : context_(context),
        source_(context.assembler.checked(data)),
        first_run_(first_run(context.memory_plan.steps, options)) {}
  virtual ~SlotFiller() = default;

  /// The run that starts at `start`. If the epoch's size is unknown, `fill` may cut it short.
  [[nodiscard]] Run run_from(Position start) const {
    Run run = first_run_;
    run.set_epoch(start.epoch);
    run.start = start.sample;
    run.step_count = static_cast<std::int32_t>(
        std::min<std::int64_t>(context_.memory_plan.slot.steps, run.steps.count_from(run.start)));
    return run;
  }

  /// How many parts of the run can be filled at once.
  [[nodiscard]] virtual int parts_of(const Run& run) const = 0;

  /// A bad row spoils its step through Slot::fail. What is thrown spoils the whole run.
  virtual void fill(Slot& slot, int part) = 0;

 protected:
  const LoaderContext& context_;
  SourcePtr source_;
  Run first_run_;
};

std::unique_ptr<SlotFiller> make_indexed_filler(const Dataset& data, const LoaderContext& context,
                                                const LoaderOptions& options);

/// Its runs must be filled one at a time.
std::unique_ptr<SlotFiller> make_sequential_filler(const Dataset& data,
                                                   const LoaderContext& context,
                                                   const LoaderOptions& options);

}  // namespace stoker
