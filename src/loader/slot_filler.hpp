#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "dataset/internals.hpp"
#include "loader/position.hpp"
#include "loader/slot.hpp"
#include "loader/value_checks.hpp"
#include "stoker/loader.hpp"

namespace stoker {

/// One thread's share of a run. A stream's parts are its steps, and are filled in order.
struct Part {
  int index;
  std::int64_t steps_before;           ///< Of this epoch, that were prepared just before the run.
  const std::atomic<bool>& discarded;  ///< Nobody wants the run any more.
};

/// Gets a run's rows from the source into a slot.
class SlotFiller {
 public:
  SlotFiller(const Dataset& data, const LoaderContext& context, const LoaderOptions& options)
      : context_(context),
        source_(with_value_checks(source_of(data), context.assembler.transforms())),
        first_run_(first_run(context.memory_plan.steps, options, context.draw_tables.on_host())) {}
  virtual ~SlotFiller() = default;

  /// The run that starts at `start`, as long as the epoch and `most_steps` allow.
  [[nodiscard]] Run run_from(Position start, std::int64_t most_steps) const {
    Run run = first_run_;
    run.set_epoch(start.epoch);
    run.start = start.sample;
    run.step_count =
        static_cast<std::int32_t>(std::min(most_steps, run.steps.count_from(run.start)));
    return run;
  }

  [[nodiscard]] virtual int parts_of(const Run& run) const = 0;
  /// A fault spoils its step through Slot::fail. What is thrown spoils the whole run.
  virtual void fill(Slot& slot, const Part& part) = 0;

  // For streams, which may stall for any time. They do so here, where they hold no slot.

  /// Reads on until it is known whether a step starts at `start`, and with `whole`, until it can be
  /// filled. Returns the size of the epoch, which may still be kUnknownSize.
  virtual std::int64_t read_up_to(Position /*start*/, bool /*whole*/) { return kUnknownSize; }
  /// Makes that throw soon, and from now on. May be called from any thread.
  virtual void interrupt() {}

 protected:
  const LoaderContext& context_;
  SourcePtr source_;
  Run first_run_;
};

std::unique_ptr<SlotFiller> make_indexed_filler(const Dataset& data, const LoaderContext& context,
                                                const LoaderOptions& options);
/// One thread at a time may read and fill.
std::unique_ptr<SlotFiller> make_sequential_filler(const Dataset& data,
                                                   const LoaderContext& context,
                                                   const LoaderOptions& options);

}  // namespace stoker
