#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <span>
#include <vector>

#include "loader/lease.hpp"
#include "loader/workshop.hpp"

namespace stoker {

using Clock = std::chrono::steady_clock;

/// The memory of one run, and the events that order its reuse. A lap goes:
///
///   begin -> reclaim -> (a feed fills it) -> submit -> hand_over -> take_back
///
/// Each slot has its own stream, so one slot's copy overlaps another's kernel, and a slot that
/// waits for the caller holds up no other.
class Slot {
 public:
  /// Throws OutOfMemory.
  explicit Slot(const Workshop& workshop);

  /// Waits for all queued work that uses the slot.
  ~Slot();

  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;

  void begin(const Run& run);

  /// Waits until the last lap's copy has left the pinned memory. Every filling thread calls it.
  void reclaim();

  /// Queues the copy of the staged rows and the assembly of the batches.
  void submit();

  /// Makes the caller's stream wait for the batches. Once a lap is enough.
  void hand_over();
  void make_ready_on(StreamView reader);

  /// Makes the next lap wait for what is queued on `reader`. If that cannot be done now, because
  /// the stream is capturing or CUDA fails, it is left to `settle`.
  void wait_for_reader(StreamView reader) noexcept;

  /// The same for the caller's stream, if it was handed over. Returns whether the slot can be
  /// reused.
  [[nodiscard]] bool take_back() noexcept;

  /// Tries again what was left over. Returns whether the slot can be reused.
  [[nodiscard]] bool settle();

  // The ring holds a slot from `begin` until its last batch is delivered, and so does each batch.
  void add_holder() { ++holders_; }
  [[nodiscard]] bool drop_holder() { return --holders_ == 0; }

  // For feeds. Several threads may fill different rows at once.

  [[nodiscard]] Run& run() { return run_; }
  [[nodiscard]] const ColumnSet& staging() const { return staging_; }
  [[nodiscard]] std::byte* output(std::size_t field, std::int64_t step, std::int64_t index) const;

  /// Claims `count` rows of the staging area, which are then copied and assembled. Returns the
  /// first.
  std::int64_t claim_staging(std::int64_t count) { return staged_rows_.fetch_add(count); }

  /// With partly resident data: for each item that is staged, its place in the staging area.
  [[nodiscard]] std::int32_t* staged_places() const;

  /// With a sequential source: the row of each item, which no order could recompute.
  [[nodiscard]] std::span<std::int64_t> noted_rows() { return noted_rows_; }

  /// Spoils a step, or all of them. Of a step's errors, that of the lowest `index` is kept.
  void fail(std::int32_t step, std::int64_t index, std::exception_ptr error);
  void fail_all(const std::exception_ptr& error);

  // For the consumer, once the slot is submitted.

  [[nodiscard]] const Workshop& workshop() const { return workshop_; }
  [[nodiscard]] std::exception_ptr error_in(std::int32_t step) const {
    return failures_[step].error;
  }
  [[nodiscard]] Lease& lease(std::int32_t step) { return leases_[step]; }

  /// In `reclaim`, the host waited for the caller's stream from `began` to `caller_done`, and then
  /// for the copy until `copy_done`.
  struct Reclaiming {
    Clock::time_point began, caller_done, copy_done;
  };
  [[nodiscard]] const Reclaiming& reclaiming() const { return reclaiming_; }

 private:
  struct Failure {
    std::exception_ptr error;
    std::int64_t index = 0;
  };

  /// How far the last lap got in queueing work that reads the pinned memory.
  enum class Pinned { free, in_use_unrecorded, in_use };

  void copy_staged_rows();
  [[nodiscard]] AssembleJob job_for(std::size_t field) const;
  [[nodiscard]] bool try_wait_for(StreamView reader);
  [[nodiscard]] std::byte* device_staging() const { return memory_.get() + layout_.output_bytes; }

  const Workshop& workshop_;
  Backend& backend_;
  const SlotLayout& layout_;

  Memory memory_;
  Memory pinned_;
  Stream stream_;
  Owned<Event> started_;   // the stream has reached this lap; only for telling stalls apart
  Owned<Event> ready_;     // the batches are assembled
  Owned<Event> released_;  // a reader is done with them
  ColumnSet staging_;
  ColumnSet staged_on_device_;
  std::vector<std::int64_t> noted_rows_;
  std::deque<Lease> leases_;

  Run run_;
  std::atomic<int> holders_ = 0;
  std::atomic<std::int64_t> staged_rows_ = 0;
  bool handed_over_ = false;

  std::mutex mutex_;  // for what follows
  Pinned pinned_state_ = Pinned::free;
  Reclaiming reclaiming_;
  std::vector<Failure> failures_;
  std::vector<StreamView> unsettled_readers_;
};

}  // namespace stoker
