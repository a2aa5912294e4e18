#include <array>
#include <new>
#include <optional>

#include "backends/cpu/assemble.hpp"
#include "core/gather.hpp"
#include "core/messages.hpp"
#include "loader/option_checks.hpp"
#include "loader/shuffle_window.hpp"
#include "loader/slot_filler.hpp"
#include "loader/stream_stand_ins.hpp"

namespace stoker {
namespace {

std::int64_t window_of(const LoaderOptions& options) {
  return options.order == Order::sequential ? 1 : options.shuffle_window;
}

// Rows that must be at hand to take a step's, each from a full window.
std::int64_t capacity_for(const Steps& steps, std::int64_t window) {
  return steps.stride + window - 1;
}

class SequentialFiller final : public SlotFiller {
 public:
  SequentialFiller(const Dataset& data, const LoaderContext& context, const LoaderOptions& options)
      : SlotFiller(data, context, options),
        steps_(context.memory_plan.steps),
        replaces_(options.on_bad_row == OnBadRow::replace),
        max_bad_rows_(options.max_bad_rows),
        window_(*source_, window_of(options), capacity_for(steps_, window_of(options))) {
    if (steps_.last_batch == LastBatch::pad) first_rows_.emplace(data.schema(), steps_.stride);
  }

  int parts_of(const Run& run) const override { return run.step_count; }

  std::int64_t read_up_to(Position start, bool whole) override {
    if (epoch_ != start.epoch || window_.position() > start.sample) {
      epoch_.reset();
      window_.start(open_pass(), first_run_.sampler.seed(), start.epoch);
      if (first_rows_) first_rows_->notes.clear();
      epoch_ = start.epoch;
    }
    while (window_.position() < std::min(start.sample, window_.size())) {
      if (stop_.stop_requested()) throw Error("the loader has been destroyed.");
      const std::int64_t passed = std::min(steps_.stride, start.sample - window_.position());
      window_.read_for(passed);
      for (std::int64_t i = 0; i < passed && window_.position() < window_.size(); ++i) take();
    }
    if (whole) {
      window_.read_for(steps_.stride);
    } else {
      window_.read_ahead(steps_.last_batch == LastBatch::drop ? steps_.stride : 1);
    }
    if (start.sample == 0) {
      require_a_step(*source_, window_.size(), steps_.stride, steps_.last_batch);
    }
    return window_.size();
  }

  void interrupt() override { stop_.request_stop(); }

  void fill(Slot& slot, const Part& part) override {
    const Run& run = slot.run();
    const std::int32_t step = part.index;
    const std::int64_t size = run.steps.epoch_size;
    const std::int64_t first = run.position_of(step, 0);
    const std::int64_t valid = run.steps.valid_rows(run.start_of(step));
    const std::int64_t end = std::min(run.start_of(step + 1), size);
    while (window_.position() < std::min(first, end)) take();
    for (std::int64_t index = 0; index < valid; index += kMaxRowsPerRead) {
      deliver(window_.held(), slot, step, index, valid,
              [&](std::int64_t /*index*/) { return take(); });
    }
    while (window_.position() < end) take();
    for (std::int64_t index = valid; index < run.rows_in(step); index += kMaxRowsPerRead) {
      deliver(*first_rows_, slot, step, index, run.rows_in(step),
              [&](std::int64_t at) { return (first + at) % size; });
    }
    slot.finish_sequences(step);
  }

 private:
  [[nodiscard]] std::unique_ptr<Reader> open_pass() const {
    auto pass = source_->open({std::max(1, context_.memory_plan.threads), stop_.get_token()});
    if (!replaces_) return pass;
    return with_stand_ins(std::move(pass), source_->schema(), max_bad_rows_);
  }

  void report(const HeldRows::Note& note, Slot& slot, std::int32_t step, std::int64_t index) const {
    const Fault& fault = *note.fault;
    if (!replaces_ || !fault.is_bad_row()) return slot.fail(step, index, fault.error(note.row));
    const RowError error(*fault.cause, note.row);
    if (fault.stand_in >= 0) return slot.replace(step, {index, fault.stand_in, error});
    slot.fail(step, index, std::make_exception_ptr(no_stand_in(error)));
  }

  std::int64_t take() {
    const std::int64_t position = window_.position();
    const std::int64_t place = window_.take();
    if (first_rows_ && position < steps_.stride) {
      first_rows_->buffer.put(position, [&](std::size_t field) {
        return window_.held().buffer.columns().at(field, place);
      });
      const HeldRows::Note& note = window_.held().notes[place];
      first_rows_->notes.emplace_back(note.row, note.fault.get());
    }
    return place;
  }

  // Up to kMaxRowsPerRead rows of a batch, from `first` on. `place_of` finds each in `held`.
  template <class PlaceOf>
  void deliver(const HeldRows& held, Slot& slot, std::int32_t step, std::int64_t first,
               std::int64_t end, const PlaceOf& place_of) const {
    const Run& run = slot.run();
    const auto count = std::min<std::int64_t>(kMaxRowsPerRead, end - first);
    const std::int64_t item = run.item_of(step, first);
    std::array<std::int64_t, kMaxRowsPerRead> places;
    for (std::int64_t i = 0; i < count; ++i) {
      places[i] = place_of(first + i);
      const HeldRows::Note& note = held.notes[places[i]];
      if (note.fault) report(note, slot, step, first + i);
      slot.noted_rows()[item + i] = note.row;
    }
    const bool on_host = context_.backend->is_host();
    if (!on_host) slot.claim_staging(count);
    for (std::size_t output = 0; const FieldJob& job : slot.fields()) {
      const std::size_t field = context_.assembler.transforms()[output++].stored_field();
      std::array<const std::byte*, kMaxRowsPerRead> bytes;
      for (std::int64_t i = 0; i < count; ++i) {
        bytes[i] = held.buffer.columns().at(field, places[i]);
      }
      const std::span rows(bytes.data(), count);
      if (on_host && job.recipe.padder == nullptr) {
        assemble_on_host(job.recipe, {rows, run.augmentation_key, run.position_of(step, first),
                                      job.output_of(step, first), nullptr, &slot.scratch()});
      } else {
        gather_rows(rows, job.recipe.in_bytes, slot.staging().at(field, item), nullptr);
      }
    }
    if (slot.sequences() == nullptr) return;
    slot.sequences()->note_staged(slot.staging().rows(item, count), count, item, nullptr, !on_host);
  }

  Steps steps_;
  bool replaces_;
  std::int64_t max_bad_rows_;
  std::stop_source stop_;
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
    if (static_cast<std::size_t>(rows) > kMaxBatchBytes / row_bytes) throw std::bad_alloc();
    return std::make_unique<SequentialFiller>(data, context, options);
  } catch (const std::bad_alloc&) {
    throw option_error("Loader: there is no memory to hold {} rows of {}. Lower {} or {}.", rows,
                       readable_bytes(row_bytes), Option("shuffle_window"), Option("batch_size"));
  }
}

}  // namespace stoker
