#include <new>
#include <optional>

#include "core/messages.hpp"
#include "loader/shuffle_window.hpp"
#include "loader/slot_filler.hpp"

namespace stoker {
namespace {

std::int64_t window_of(const LoaderOptions& options) {
  return options.order == Order::sequential ? 1 : options.shuffle_window;
}

// Room for a step and the window, and to see whether another step follows.
std::int64_t capacity_for(const Steps& steps, std::int64_t window) {
  return steps.stride + std::max(window, steps.last_batch == LastBatch::drop ? steps.stride : 1);
}

class SequentialFiller final : public SlotFiller {
 public:
  SequentialFiller(const Dataset& data, const LoaderContext& context, const LoaderOptions& options)
      : SlotFiller(data, context, options),
        steps_(context.memory_plan.steps),
        window_(data.schema(), window_of(options), capacity_for(steps_, window_of(options))) {
    if (steps_.last_batch == LastBatch::pad) first_rows_.emplace(data.schema(), steps_.stride);
  }

  int parts_of(const Run& /*run*/) const override { return 1; }

  void fill(Slot& slot, int /*part*/) override {
    Run& run = slot.run();
    move_to(run.epoch, run.start);
    if (run.start == 0) require_a_step(*source_, window_.size(), steps_.stride, steps_.last_batch);
    std::int32_t step = 0;
    for (; step < run.step_count; ++step) {
      window_.refill();
      run.steps.epoch_size = window_.size();
      if (!run.steps.exists(run.start_of(step))) break;
      fill_step(slot, step);
    }
    run.step_count = step;
    slot.claim_staging(run.item_count());
  }

 private:
  void move_to(std::int64_t epoch, std::int64_t position) {
    if (epoch_ != epoch || window_.position() > position) {
      epoch_.reset();
      window_.start(source_->open(Access::usual), key_for(Purpose::order, first_run_.seed, epoch));
      if (first_rows_) first_rows_->notes.clear();
      epoch_ = epoch;
    }
    for (window_.refill(); window_.position() < std::min(position, window_.size());
         window_.refill()) {
      take();
    }
  }

  std::int64_t take() {
    const std::int64_t position = window_.position();
    const std::int64_t place = window_.take();
    if (first_rows_ && position < steps_.stride) {
      copy_row(window_.held().buffer.columns(), place, first_rows_->buffer.columns(), position);
      first_rows_->notes.push_back(window_.held().notes[place]);
    }
    return place;
  }

  void fill_step(Slot& slot, std::int32_t step) {
    const Run& run = slot.run();
    const std::int64_t size = run.steps.epoch_size;
    const std::int64_t first = run.position_of(step, 0);
    const std::int64_t end = std::min(run.start_of(step + 1), size);
    while (window_.position() < end) {
      const std::int64_t index = window_.position() - first;
      const std::int64_t place = take();
      if (index >= 0 && index < steps_.batch_size) stage(window_.held(), place, slot, step, index);
    }
    for (std::int64_t index = run.steps.valid_rows(run.start_of(step)); index < run.rows_in(step);
         ++index) {
      stage(*first_rows_, (first + index) % size, slot, step, index);
    }
  }

  static void stage(const HeldRows& held, std::int64_t place, Slot& slot, std::int32_t step,
                    std::int64_t index) {
    const HeldRows::Note& note = held.notes[place];
    if (note.error) return slot.fail(step, index, note.error);
    const std::int64_t item = slot.run().item_of(step, index);
    copy_row(held.buffer.columns(), place, slot.staging(), item);
    slot.noted_rows()[item] = note.row;
  }

  Steps steps_;
  ShuffleWindow window_;
  std::optional<HeldRows> first_rows_;  // of the epoch, to pad its last step with
  std::optional<std::int64_t> epoch_;   // of the pass in the window
};

}  // namespace

std::unique_ptr<SlotFiller> make_sequential_filler(const Dataset& data,
                                                   const LoaderContext& context,
                                                   const LoaderOptions& options) {
  const Steps& steps = context.memory_plan.steps;
  const std::int64_t rows = capacity_for(steps, window_of(options));
  const std::size_t row_bytes = sample_bytes(data.schema());
  try {
    if (static_cast<std::size_t>(rows) > (std::size_t{1} << 44) / row_bytes) throw std::bad_alloc();
    return std::make_unique<SequentialFiller>(data, context, options);
  } catch (const std::bad_alloc&) {
    throw option_error("Loader: there is no memory to hold {} rows of {}. Lower {} or {}.", rows,
                       readable_bytes(row_bytes), Option("shuffle_window"), Option("batch_size"));
  }
}

}  // namespace stoker
