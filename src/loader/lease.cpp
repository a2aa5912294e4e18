#include "loader/lease.hpp"

#include <algorithm>

#include "loader/ring.hpp"
#include "loader/slot.hpp"

namespace stoker {

Lease::Lease(Slot& home, std::int32_t step_in_run)
    : TensorOwner(home.context()), slot(home), step(step_in_run) {}

Batch Lease::grant(const std::shared_ptr<Ring>& owner) {
  point_at(slot.fields(), step, slot.run().rows_in(step));
  for (std::size_t number = 0; const SlotLayout::Padded& each : slot.layout().padded) {
    point_at_sequences(slot.fields(), each.field, slot.sequences()->shape_of(number++, step));
  }
  ring = owner.get();
  owners.store(1, std::memory_order_relaxed);
  slot.add_holder();
  return Batch(std::shared_ptr<Lease>(owner, this));
}

void Lease::prepare_copy() const {
  if (context().backend->is_capturing(context().copy_stream)) {
    throw OptionError(
        "copy_to: the stream is capturing a graph, which would keep the address of a ring slot. "
        "Copy to a fixed buffer before each launch of the graph, or use a GraphLoader.");
  }
}

Batch& Batch::operator=(Batch&& other) noexcept {
  Batch taken(std::move(other));
  lease_.swap(taken.lease_);
  return *this;
}

Batch::~Batch() {
  if (!lease_ || --lease_->owners > 0) return;
  if (lease_->context().process.in_child()) {
    abandon(std::move(lease_));
    return;
  }
  for (const StreamView stream : lease_->other_streams) lease_->slot.add_side_stream(stream);
  lease_->other_streams.clear();
  lease_->ring->release(lease_->slot);
}

std::shared_ptr<const Batch> Batch::share() const {
  ++lease_->owners;
  return std::make_shared<const Batch>(Batch(lease_));
}

std::int64_t Batch::size() const { return lease_->rows(); }

std::int64_t Batch::valid() const {
  const Run& run = lease_->slot.run();
  return run.steps.valid_rows(run.start_of(lease_->step));
}

const Tensor& Batch::operator[](std::string_view field) const& {
  return lease_->tensor(field, "Batch");
}

std::vector<std::int64_t> Batch::rows() const {
  const Run& run = lease_->slot.run();
  std::vector<std::int64_t> rows(size());
  if (const auto noted = lease_->slot.noted_rows(); !noted.empty()) {
    std::copy_n(noted.begin() + run.item_of(lease_->step, 0), rows.size(), rows.begin());
  } else {
    run.sampler.rows_from(run.position_of(lease_->step, 0), rows);
  }
  for (const Replacement& replacement : lease_->slot.replacements_in(lease_->step)) {
    rows[replacement.index] = replacement.stand_in;
  }
  return rows;
}

void Batch::use_on(StreamView stream) const {
  lease_->context().process.require_parent("use_on");
  Backend& backend = *lease_->context().backend;
  const StreamView reader = backend.accept(stream);
  if (backend.is_capturing(reader)) {
    throw OptionError(
        "use_on: the stream is capturing a graph. Call it before the capture begins.");
  }
  lease_->slot.make_ready_on(reader);
  const std::scoped_lock lock(lease_->mutex);
  lease_->other_streams.push_back(reader);
}

}  // namespace stoker
