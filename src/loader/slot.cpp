#include "loader/slot.hpp"

#include <algorithm>

namespace stoker {

Slot::Slot(const LoaderContext& context, SlotLayout layout)
    : context_(context),
      backend_(*context.backend),
      layout_(std::move(layout)),
      memory_(backend_.allocate(MemoryKind::device, layout_.block_bytes())),
      pinned_(layout_.pinned ? backend_.allocate(MemoryKind::pinned, layout_.staging_bytes)
                             : nullptr),
      stream_(backend_.make_stream()),
      ready_(backend_.make_event()),
      released_(backend_.make_event()),
      side_released_(backend_.make_event()),
      device_staging_(pinned_ && !layout_.copied ? pinned_.get()
                                                 : memory_.get() + layout_.output_bytes),
      staging_(staging_at(host_staging())),
      fields_(context.assembler.jobs(layout_, memory_.get(), context.resident.rows().columns,
                                     staging_at(device_staging_))),
      failures_(layout_.steps),
      replacements_(layout_.steps) {
  if (!layout_.padded.empty()) {
    sequences_.emplace(context, layout_, host_staging(), device_staging_, fields_, [this] {
      if (backend_.is_host()) return;
      for (Event* event : {ready_.get(), released_.get(), side_released_.get()}) {
        backend_.wait_on_host(event);
      }
    });
  }
  if (context.memory_plan.steps.epoch_size == kUnknownSize || context.group_size > 0) {
    noted_rows_.resize(layout_.rows);
  }
  for (std::int32_t step = 0; step < layout_.steps; ++step) leases_.emplace_back(*this, step);
}

Slot::~Slot() {
  try_twice([&] {
    static_cast<void>(settle());
    wait_for_readers();
  });
  drain(backend_, stream_.get(), ready_.get());
}

ColumnSet Slot::staging_at(std::byte* area) const {
  ColumnSet columns(layout_.rows);
  for (const std::size_t offset : layout_.staging_offsets) {
    columns.add(area + offset, layout_.staged_row_bytes[columns.fields()]);
  }
  return columns;
}

void Slot::begin(const Run& run) {
  run_ = run;
  holders_ = 1;
  staged_rows_ = 0;
  is_sealed_ = false;
  std::ranges::fill(failures_, Failure{});
  for (std::vector<Replacement>& step : replacements_) step.clear();
  if (sequences_) sequences_->begin();
}

void Slot::finish_sequences(std::int32_t step) {
  if (!sequences_ || sequences_->is_finished(step)) return;
  {
    const std::scoped_lock lock(mutex_);
    if (failures_[step].error) return;
  }
  if (auto error = error_of([&] { sequences_->finish(run_, step); })) {
    fail(step, 0, std::move(error));
  }
}

void Slot::reclaim() {
  if (!pinned_) return;
  const std::scoped_lock lock(mutex_);
  if (pinned_state_ == Pinned::free) return;
  if (pinned_state_ == Pinned::in_use_unrecorded) backend_.record(ready_.get(), stream_.get());
  backend_.wait_on_host(ready_.get());
  pinned_state_ = Pinned::free;
}

void Slot::submit() {
  if (sequences_ && !is_sealed_) {
    for (std::int32_t step = 0; step < run_.step_count; ++step) finish_sequences(step);
    sequences_->seal(run_);
    is_sealed_ = true;  // a second try must not write to what the first may be copying
  }
  // On the host, a filler that staged nothing has assembled the rows from where they lay.
  const std::int64_t resident_rows = context_.memory_plan.resident_rows;
  const bool assembled = backend_.is_host() && staged_rows_ == 0 && resident_rows == 0;
  if (assembled || run_.item_count() == 0) return;
  const ProfilerRange range("stoker submit");
  const std::scoped_lock lock(mutex_);
  if (pinned_) pinned_state_ = Pinned::in_use_unrecorded;
  if (layout_.copied) copy_staged_rows();
  wait_for_readers();
  const auto* places = reinterpret_cast<const std::int32_t*>(device_staging_);
  AssembleJob job{run_, context_.resident.residency(layout_.has_places ? places : nullptr), fields_,
                  nullptr, &scratch_};
  job.run.sampler.set_draws(context_.draws_on_device());
  backend_.assemble(job, stream_.get());
  backend_.record(ready_.get(), stream_.get());
  if (pinned_) pinned_state_ = Pinned::in_use;
}

void Slot::copy_staged_rows() {
  // Sending this many bytes that nobody needs takes no longer than starting another copy.
  constexpr std::size_t kWidestGap = std::size_t{64} << 10;
  const std::int64_t rows = staged_rows_;
  if (rows == 0 && layout_.head_bytes == 0) return;
  std::size_t begin = 0;
  std::size_t end = layout_.has_places ? run_.item_count() * sizeof(std::int32_t) : 0;
  if (sequences_) {
    end = layout_.head_bytes;
    sequences_->send_values(stream_.get());
  }
  const auto send = [&] {
    backend_.copy(device_staging_ + begin, pinned_.get() + begin, end - begin, stream_.get());
  };
  for (const std::size_t field : layout_.staging_order) {
    if (rows == 0) break;
    const std::size_t offset = layout_.staging_offsets[field];
    if (offset - end > kWidestGap) {
      send();
      begin = offset;
    }
    end = offset + rows * staging_.row_bytes(field);
  }
  send();
}

void Slot::wait_for_readers() {
  backend_.wait(stream_.get(), released_.get());
  if (context_.side_streams.in_use()) backend_.wait(stream_.get(), side_released_.get());
}

void Slot::hand_over() {
  if (handed_over_) return;
  make_ready_on(context_.stream);
  handed_over_ = true;
}

// An event recorded in a capture would pull whoever waits for it into the caller's graph.
bool Slot::try_to_join(StreamView reader) {
  if (backend_.is_capturing(reader)) return false;
  context_.side_streams.join(reader, side_released_.get());
  return true;
}

void Slot::add_side_stream(StreamView reader) noexcept {
  const std::scoped_lock lock(mutex_);
  bool joined = false;
  error_of([&] { joined = try_to_join(reader); });  // `settle` reports a failure that happens again
  if (!joined) unsettled_readers_.push_back(reader);
}

bool Slot::settle() {
  if (handed_over_ && !backend_.is_capturing(context_.stream)) {
    backend_.record(released_.get(), context_.stream);
    handed_over_ = false;
  }
  while (!unsettled_readers_.empty() && try_to_join(unsettled_readers_.back())) {
    unsettled_readers_.pop_back();
  }
  return !handed_over_ && unsettled_readers_.empty();
}

std::int32_t* Slot::staged_places() const {
  return reinterpret_cast<std::int32_t*>(host_staging());
}

void Slot::fail(std::int32_t step, std::int64_t index, std::exception_ptr error) {
  const std::scoped_lock lock(mutex_);
  Failure& failure = failures_[step];
  if (!failure.error || index < failure.index) failure = {std::move(error), index};
}

void Slot::replace(std::int32_t step, const Replacement& replacement) {
  const std::scoped_lock lock(mutex_);
  std::vector<Replacement>& all = replacements_[step];
  const auto place = std::ranges::lower_bound(all, replacement.index, {}, &Replacement::index);
  if (place != all.end() && place->index == replacement.index) {
    place->stand_in = replacement.stand_in;
  } else {
    all.insert(place, replacement);
  }
}

void Slot::fail_all(const std::exception_ptr& error) {
  for (std::int32_t step = 0; step < layout_.steps; ++step) fail(step, -1, error);
}

}  // namespace stoker
