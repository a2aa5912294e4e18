#include "loader/slot_sequences.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "backends/cpu/assemble.hpp"
#include "core/messages.hpp"
#include "loader/sequence_room.hpp"

namespace stoker {

SlotSequences::SlotSequences(const LoaderContext& context, const SlotLayout& layout,
                             std::byte* staging, const std::byte* device_staging,
                             std::span<FieldJob> jobs, const std::function<void()>& await_readers)
    : context_(context),
      values_(context, layout.steps * layout.step_value_bytes, layout.pinned, layout.copied,
              await_readers),
      batches_(context, layout.steps * layout.step_varying_bytes, false, false, await_readers),
      lengths_(context.schema.size()),
      finished_(layout.steps) {
  const std::vector<FieldTransform>& transforms = context.assembler.transforms();
  for (std::size_t field = 0; field < context.schema.size(); ++field) {
    if (!is_sequence(context.schema[field])) continue;
    stored_.push_back(
        {field, item_bytes(context.schema[field]), most_items_needed(transforms, field)});
    lengths_[field].resize(layout.rows);
  }
  outputs_.reserve(layout.padded.size());
  for (const auto& [field, end_to_end, shapes, starts] : layout.padded) {
    outputs_.push_back({&jobs[field],
                        &transforms[field],
                        reinterpret_cast<BatchShape*>(staging + shapes),
                        reinterpret_cast<std::int32_t*>(staging + starts),
                        {reinterpret_cast<const BatchShape*>(device_staging + shapes),
                         reinterpret_cast<const std::int32_t*>(device_staging + starts)}});
    jobs[field].shapes = &outputs_.back().on_device;
  }
}

void SlotSequences::begin() {
  values_.clear();
  batches_.clear();
  std::ranges::fill(finished_, 0);
}

void SlotSequences::note_resident(std::int64_t first, RowNumbers rows) {
  for (const Stored& stored : stored_) {
    const std::vector<std::int32_t>& known = context_.lengths->of_field[stored.field];
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i] >= context_.memory_plan.resident_rows) continue;
      lengths_[stored.field][first + i] = known[rows[i]];
    }
  }
}

void SlotSequences::note_staged(const ColumnSet& rows, std::size_t count, std::int64_t first,
                                const std::uint8_t* offsets, bool keep) {
  for (const auto& [field, each, most_items] : stored_) {
    const std::span refs(reinterpret_cast<SequenceRef*>(rows.at(field, 0)), count);
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < count; ++i) {
      refs[i].length = std::min(refs[i].length, most_items);
      lengths_[field][first + (offsets != nullptr ? offsets[i] : i)] =
          static_cast<std::int32_t>(refs[i].length);
      bytes += stored_value_bytes(refs[i].length, each);
    }
    if (!keep || bytes == 0) continue;
    for (const SequenceRef& ref : refs) __builtin_prefetch(ref.values);
    const GrowingMemory::Room room = values_.take(bytes);
    for (std::size_t at = 0; SequenceRef & ref : refs) {
      std::copy_n(std::exchange(ref.values, room.device + at), ref.length * each, room.host + at);
      at += stored_value_bytes(ref.length, each);
    }
  }
}

std::span<const std::int32_t> SlotSequences::lengths_in(const Output& output, const Run& run,
                                                        std::int32_t step) const {
  if (run.rows_in(step) == 0) return {};
  return std::span(lengths_[output.transform->stored_field()])
      .subspan(run.item_of(step, 0), run.rows_in(step));
}

BatchShape SlotSequences::lay_out(const Output& output, const Run& run, std::int32_t step) {
  const Padder& padder = *output.transform->padder();
  if (padder.width > 0) return {output.job->output_of(step, 0), padder.width};
  const std::span lengths = lengths_in(output, run, step);
  std::int64_t width = 0;
  if (padder.end_to_end) {
    for (std::int64_t item = run.item_of(step, 0); const std::int32_t length : lengths) {
      output.starts[item++] = static_cast<std::int32_t>(width);
      width += padder.kept_of(length);
    }
  } else if (!lengths.empty()) {
    width = static_cast<std::int64_t>(
        round_up(padder.kept_of(std::ranges::max(lengths)), padder.multiple));
  }
  const std::size_t items = padder.end_to_end ? width : width * lengths.size();
  const std::size_t each = output.transform->item_bytes();
  if ((padder.end_to_end && width > INT32_MAX) || items > kMaxBatchBytes / each) {
    throw option_error("next: a batch of {} would have {} items, which is too many. Lower {}.",
                       in_quotes(output.transform->delivered().name), items, Option("batch_size"));
  }
  const std::size_t bytes = round_up(std::max<std::size_t>(items * each, 1), kColumnAlignment);
  return {batches_.take(bytes).device, width};
}

void SlotSequences::finish(const Run& run, std::int32_t step) {
  for (const Output& output : outputs_) output.batches[step] = lay_out(output, run, step);
  finished_[step] = 1;
  if (!context_.backend->is_host() || context_.memory_plan.resident_rows > 0) return;
  std::array<const std::byte*, kMaxRowsPerRead> refs;
  for (const Output& output : outputs_) {
    for (std::int64_t first = 0; first < run.rows_in(step); first += std::ssize(refs)) {
      const auto some =
          std::span(refs).first(std::min(std::ssize(refs), run.rows_in(step) - first));
      for (std::int64_t item = run.item_of(step, first); const std::byte*& ref : some) {
        ref = output.job->stored_bytes({false, item++});
      }
      pad_on_host(*output.job, *(output.job + 1), run, step, first, some);
    }
  }
}

void SlotSequences::seal(const Run& run) {
  for (Output& output : outputs_) {
    const Padder& padder = *output.transform->padder();
    std::int64_t& widest = output.on_device.widest = 0;
    for (std::int32_t step = 0; step < run.step_count; ++step) {
      if (!is_finished(step)) output.batches[step] = {};
      if (!padder.end_to_end) widest = std::max(widest, output.batches[step].width);
      if (!padder.end_to_end || !is_finished(step)) continue;
      for (const std::int32_t length : lengths_in(output, run, step)) {
        widest = std::max<std::int64_t>(widest, padder.kept_of(length));
      }
    }
  }
}

}  // namespace stoker
