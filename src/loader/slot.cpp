#include "loader/slot.hpp"

#include <algorithm>

namespace stoker {

Slot::Slot(const Workshop& workshop)
    : workshop_(workshop),
      backend_(*workshop.backend),
      layout_(workshop.blueprint.slot),
      memory_(backend_.allocate(MemoryKind::device, layout_.device_bytes())),
      stream_(backend_.make_stream()),
      started_(backend_.make_event()),
      ready_(backend_.make_event()),
      released_(backend_.make_event()),
      failures_(layout_.steps) {
  if (layout_.staging_bytes > 0) {
    if (!backend_.is_host()) pinned_ = backend_.allocate(MemoryKind::pinned, layout_.staging_bytes);
    staged_on_device_ = columns_in(device_staging(), workshop.schema, layout_.rows);
    staging_ =
        pinned_ ? columns_in(pinned_.get(), workshop.schema, layout_.rows) : staged_on_device_;
  }
  if (workshop.blueprint.steps.epoch_size == kUnknownSize) noted_rows_.resize(layout_.rows);
  for (std::int32_t step = 0; step < layout_.steps; ++step) leases_.emplace_back(*this, step);
}

Slot::~Slot() {
  for (const StreamView reader : std::exchange(unsettled_readers_, {})) wait_for_reader(reader);
  drain(backend_, stream_.get(), ready_.get());
}

void Slot::begin(const Run& run) {
  run_ = run;
  holders_ = 1;
  staged_rows_ = 0;
  handed_over_ = false;
  reclaiming_ = {};
  std::ranges::fill(failures_, Failure{});
}

void Slot::reclaim() {
  if (!pinned_) return;
  const std::scoped_lock lock(mutex_);
  if (pinned_state_ == Pinned::free) return;
  if (pinned_state_ == Pinned::in_use_unrecorded) backend_.record(ready_.get(), stream_.get());
  const Clock::time_point began = Clock::now();
  backend_.wait_on_host(started_.get());
  const Clock::time_point caller_done = Clock::now();
  backend_.wait_on_host(ready_.get());
  reclaiming_ = {began, caller_done, Clock::now()};
  pinned_state_ = Pinned::free;
}

void Slot::submit() {
  // On the host, a feed that staged nothing has assembled the rows from where they lay.
  const bool assembled =
      backend_.is_host() && staged_rows_ == 0 && workshop_.blueprint.resident_rows == 0;
  if (assembled || run_.item_count() == 0) return;
  const ProfilerRange range("stoker submit");
  const std::scoped_lock lock(mutex_);
  if (pinned_) {
    pinned_state_ = Pinned::in_use_unrecorded;
    backend_.record(started_.get(), stream_.get());
    copy_staged_rows();
  }
  for (std::size_t field = 0; field < workshop_.recipes.size(); ++field) {
    backend_.assemble(job_for(field), stream_.get());
  }
  backend_.record(ready_.get(), stream_.get());
  if (pinned_) pinned_state_ = Pinned::in_use;
}

void Slot::copy_staged_rows() {
  const auto send = [&](std::size_t offset, std::size_t bytes) {
    backend_.copy(device_staging() + offset, pinned_.get() + offset, bytes, stream_.get());
  };
  const std::int64_t rows = staged_rows_;
  if (rows == 0) return;
  if (rows == layout_.rows) return send(0, layout_.staging_bytes);
  for (std::size_t field = 0; field < staging_.fields(); ++field) {
    send(staging_.at(field, 0) - pinned_.get(), rows * staging_.row_bytes(field));
  }
  if (layout_.places_offset > 0) {
    send(layout_.places_offset, run_.item_count() * sizeof(std::int32_t));
  }
}

AssembleJob Slot::job_for(std::size_t field) const {
  AssembleJob job{.run = run_,
                  .recipe = workshop_.recipes[field],
                  .resident = workshop_.resident.at(field, 0),
                  .resident_rows = workshop_.blueprint.resident_rows,
                  .out = output(field, 0, 0),
                  .batch_stride = layout_.batch_strides[field]};
  if (layout_.staging_bytes > 0) {
    job.staged = staged_on_device_.at(field, 0);
    job.staged_places =
        reinterpret_cast<const std::int32_t*>(device_staging() + layout_.places_offset);
  }
  return job;
}

void Slot::hand_over() {
  if (handed_over_) return;
  make_ready_on(workshop_.stream);
  handed_over_ = true;
}

void Slot::make_ready_on(StreamView reader) { backend_.wait(reader, ready_.get()); }

bool Slot::try_wait_for(StreamView reader) {
  // Waiting for a captured event would pull this slot's stream into the caller's graph.
  if (backend_.is_capturing(reader)) return false;
  backend_.record(released_.get(), reader);
  backend_.wait(stream_.get(), released_.get());
  return true;
}

void Slot::wait_for_reader(StreamView reader) noexcept {
  const std::scoped_lock lock(mutex_);
  bool done = false;
  try {
    done = try_wait_for(reader);
  } catch (const std::exception&) {
    done = false;  // `settle` reports it if it happens again
  }
  if (!done) unsettled_readers_.push_back(reader);
}

bool Slot::take_back() noexcept {
  if (handed_over_) wait_for_reader(workshop_.stream);
  return unsettled_readers_.empty();
}

bool Slot::settle() {
  while (!unsettled_readers_.empty() && try_wait_for(unsettled_readers_.back())) {
    unsettled_readers_.pop_back();
  }
  return unsettled_readers_.empty();
}

std::byte* Slot::output(std::size_t field, std::int64_t step, std::int64_t index) const {
  return memory_.get() + layout_.output_offsets[field] + step * layout_.batch_strides[field] +
         index * workshop_.recipes[field].out_bytes;
}

std::int32_t* Slot::staged_places() const {
  return reinterpret_cast<std::int32_t*>(pinned_.get() + layout_.places_offset);
}

void Slot::fail(std::int32_t step, std::int64_t index, std::exception_ptr error) {
  const std::scoped_lock lock(mutex_);
  Failure& failure = failures_[step];
  if (!failure.error || index < failure.index) failure = {std::move(error), index};
}

void Slot::fail_all(const std::exception_ptr& error) {
  for (std::int32_t step = 0; step < layout_.steps; ++step) fail(step, -1, error);
}

}  // namespace stoker
