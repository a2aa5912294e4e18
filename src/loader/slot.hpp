#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "loader/lease.hpp"
#include "loader/loader_context.hpp"
#include "loader/replaced_rows.hpp"
#include "loader/slot_sequences.hpp"

namespace stoker {

/// The memory of one run, and the events that order its reuse. A lap goes:
///
///   begin -> reclaim -> (a filler fills it) -> submit -> hand_over -> settle
///
/// Each slot has its own stream, so one slot's copy overlaps another's kernel, and a slot that
/// waits for the caller holds up no other. Only the kernel waits for the last lap's readers: the
/// copy before it touches nothing that they read.
class Slot {
 public:
  /// Throws OutOfMemory.
  Slot(const LoaderContext& context, SlotLayout layout);

  /// Waits for all queued work that uses the slot.
  ~Slot();

  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;

  [[nodiscard]] const SlotLayout& layout() const { return layout_; }

  void begin(const Run& run);

  /// Waits until the last lap has done with the pinned memory. Every filling thread calls it.
  void reclaim();

  /// Queues the copy of the staged rows and the assembly of the batches. If that fails, the rows
  /// are still staged, and it may be called again.
  void submit();

  /// Makes the caller's stream wait for the batches. Once a lap is enough.
  void hand_over();
  [[nodiscard]] bool is_handed_over() const { return handed_over_; }
  void make_ready_on(StreamView reader) { backend_.wait(reader, ready_.get()); }

  /// Makes the next lap wait for what is queued on `reader`. If that cannot be done now, because
  /// the stream is capturing or CUDA fails, it is left to `settle`.
  void add_side_stream(StreamView reader) noexcept;

  /// The same for the caller's stream, if it was handed over, and for what was left over. Returns
  /// whether the slot can be reused.
  [[nodiscard]] bool settle();

  // The ring holds a slot from `begin` until its last batch is delivered, and so does each batch.
  [[nodiscard]] int holders() const { return holders_; }
  void add_holder() { ++holders_; }
  [[nodiscard]] bool drop_holder() { return --holders_ == 0; }

  // For fillers. Several threads may fill different rows at once.

  [[nodiscard]] Run& run() { return run_; }
  [[nodiscard]] const ColumnSet& staging() const { return staging_; }
  [[nodiscard]] std::span<const FieldJob> fields() const { return fields_; }

  /// Claims `count` rows of the staging area, which are then copied and assembled. Returns the
  /// first.
  std::int64_t claim_staging(std::int64_t count) { return staged_rows_.fetch_add(count); }

  /// If the layout has places: Residency::staged_places.
  [[nodiscard]] std::int32_t* staged_places() const;

  /// With a sequential source or groups: the row of each item, which its Sampler cannot tell.
  [[nodiscard]] std::span<std::int64_t> noted_rows() { return noted_rows_; }

  /// Null if there are none, or the device needs no help with them.
  [[nodiscard]] SlotSequences* sequences() { return sequences_ ? &*sequences_ : nullptr; }
  /// Once a step is wholly filled. What is not finished by then, `submit` finishes.
  void finish_sequences(std::int32_t step);

  /// For resizing on the CPU, by the one thread that submits, or that fills from a stream.
  [[nodiscard]] Scratch& scratch() { return scratch_; }

  /// Spoils a step, or all of them. Of a step's errors, that of the lowest `index` is kept.
  void fail(std::int32_t step, std::int64_t index, std::exception_ptr error);
  void fail_all(const std::exception_ptr& error);

  /// Notes a stand-in. If that place has one already, which has proved bad, its error stays.
  void replace(std::int32_t step, const Replacement& replacement);

  // For the consumer, once the slot is submitted.

  [[nodiscard]] const LoaderContext& context() const { return context_; }
  [[nodiscard]] std::exception_ptr error_in(std::int32_t step) const {
    return failures_[step].error;
  }
  [[nodiscard]] std::span<const Replacement> replacements_in(std::int32_t step) const {
    return replacements_[step];
  }
  [[nodiscard]] Lease& lease(std::int32_t step) { return leases_[step]; }

 private:
  struct Failure {
    std::exception_ptr error;
    std::int64_t index = 0;
  };

  /// How far the last lap got in queueing work that reads the pinned memory.
  enum class Pinned { free, in_use_unrecorded, in_use };

  void copy_staged_rows();
  void wait_for_readers();
  [[nodiscard]] bool try_to_join(StreamView reader);
  [[nodiscard]] std::byte* host_staging() const {
    return pinned_ ? pinned_.get() : device_staging_;
  }
  [[nodiscard]] ColumnSet staging_at(std::byte* area) const;

  const LoaderContext& context_;
  Backend& backend_;
  const SlotLayout layout_;

  Memory memory_;
  Memory pinned_;
  Stream stream_;
  Owned<Event> ready_;          // the batches are assembled
  Owned<Event> released_;       // the caller's stream is done with them
  Owned<Event> side_released_;  // and so are any other streams
  std::byte* device_staging_;   // the staging area as the kernel sees it
  ColumnSet staging_;
  std::vector<FieldJob> fields_;
  std::optional<SlotSequences> sequences_;
  std::vector<std::int64_t> noted_rows_;
  std::deque<Lease> leases_;
  Scratch scratch_;

  Run run_;
  std::atomic<int> holders_ = 0;
  std::atomic<std::int64_t> staged_rows_ = 0;
  bool is_sealed_ = false;
  bool handed_over_ = false;

  std::mutex mutex_;  // for what follows
  Pinned pinned_state_ = Pinned::free;
  std::vector<Failure> failures_;
  std::vector<std::vector<Replacement>> replacements_;  // of each step, by index
  std::vector<StreamView> unsettled_readers_;
};

}  // namespace stoker
