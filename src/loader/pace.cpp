#include "loader/pace.hpp"

#include <algorithm>
#include <climits>

#include "core/machine.hpp"
#include "core/messages.hpp"
#include "loader/sequence_room.hpp"

namespace stoker {
namespace {

// A run is as long as it takes to make its fixed cost small: a few CUDA calls on a GPU, waking a
// thread on the CPU. Work done inside next() has almost none, and is best left in the cache.
constexpr std::size_t kGpuRunBytes = std::size_t{4} << 20;
constexpr std::size_t kThreadedRunBytes = std::size_t{1} << 20;
constexpr std::size_t kInlineRunBytes = std::size_t{32} << 10;
// A run also costs two system calls for each file that it touches, in each of its parts.
constexpr std::size_t kThreadedRunBytesForAFile = std::size_t{2} << 20;
constexpr std::size_t kRunBytesForAFile = std::size_t{64} << 10;
constexpr std::int64_t kMaxRunSteps = 256;

// On PCIe 5 this much travels in 150 microseconds. Two such copies must outlast waking the workers
// and refilling a slot. Conversion may widen it fourfold.
constexpr std::size_t kStagedRunBytes = std::size_t{8} << 20;
constexpr std::size_t kMostRunBytes = 4 * kStagedRunBytes;
// A streamed run takes ten stream operations, so in this many steps each pays for less than one.
constexpr std::int64_t kSharingSteps = 12;

// A core copies about 10 GB/s at best, and has much less where all share the memory's bandwidth.
constexpr int kMostGpuWorkers = 32;

constexpr std::size_t kLeastSharedBatch = std::size_t{64} << 10;
constexpr int kMostHelpers = 3;

}  // namespace

Pace::Pace(const Requirements& needs)
    : needs_(needs),
      rows_(needs.rows()),
      batch_rows_(needs.batch_rows()),
      storage_(needs.source().storage()),
      resizes_on_host_(needs.on_host &&
                       std::ranges::any_of(needs.transforms, &FieldTransform::resizes)),
      has_cheap_rows_(storage_.cheap && !needs.files.is_cold() && !resizes_on_host_) {
  const SequenceRoom usual = room_for_sequences(needs, false);
  std::size_t delivered = usual.varying / batch_rows_;
  for (const FieldTransform& field : needs.transforms) delivered += field.batch_bytes(1);
  stored_row_ = sample_bytes(needs.data.schema()) + usual.values / batch_rows_;
  widest_row_ = std::max(delivered, stored_row_);
  if (widest_row_ > kMaxBatchBytes / batch_rows_) {
    throw option_error("Loader: a batch of {} samples of {} fits no machine. Lower {}.",
                       batch_rows_, readable_bytes(widest_row_), Option("batch_size"));
  }
}

// Widening or padding writes several times what it reads, and is bound by one core's stores. A
// batch of it is still done sooner than a sleeping caller could be woken.
bool Pace::caller_helps(std::int64_t resident_rows) const {
  const auto expands = [](const FieldTransform& field) {
    return field.widens() || field.padder() != nullptr;
  };
  return needs_.on_host && !needs_.options.threads && needs_.data.has_size() &&
         resident_rows == 0 && has_cheap_rows_ && widest_row_ * batch_rows_ >= kLeastSharedBatch &&
         std::ranges::any_of(needs_.transforms, expands);
}

int Pace::threads(std::int64_t resident_rows) const {
  if (resident_rows == rows_ && !needs_.on_host) return 0;  // nothing to read
  const int most = needs_.on_host ? kMostCpuWorkers : kMostGpuWorkers;
  if (!needs_.data.has_size()) {
    return std::min(needs_.options.threads.value_or(std::min(needs_.cores, most)),
                    storage_.parses_in_parallel ? INT_MAX : 1);
  }
  if (needs_.options.threads) return *needs_.options.threads;
  if ((resident_rows < rows_ && !has_cheap_rows_) || resizes_on_host_) {
    return std::min(needs_.cores, most);
  }
  if (caller_helps(resident_rows)) return std::min(needs_.cores - 1, kMostHelpers);
  // Handing a batch over costs more than filling it, unless a bus is waiting to be fed.
  return needs_.on_host ? 0 : std::clamp(needs_.cores - 1, 1, most);
}

bool Pace::slow_start(std::int64_t resident_rows) const {
  return needs_.data.has_size() && resident_rows < rows_ && !has_cheap_rows_;
}

std::int64_t Pace::steps_in(std::size_t run_bytes, std::size_t row_bytes) const {
  return std::clamp(static_cast<std::int64_t>(run_bytes / (row_bytes * batch_rows_)),
                    std::int64_t{1}, std::min(kMaxRunSteps, needs_.steps().count_from(0)));
}

std::int64_t Pace::wanted_steps(std::int64_t resident_rows) const {
  const bool has_workers = threads(resident_rows) > 0;
  // Without a worker, nobody could deliver a run's first batches while a stream is stalled.
  if (needs_.for_graph || (!needs_.data.has_size() && !has_workers)) return 1;
  if (needs_.on_host) {
    // Beyond memory, a row costs its pages.
    const bool cold = needs_.files.access == FileAccess::rows_only && resident_rows == 0;
    const std::size_t for_files =
        std::min(storage_.files * (has_workers ? kThreadedRunBytesForAFile : kRunBytesForAFile),
                 kStagedRunBytes);
    return steps_in(
        std::max(has_workers ? kThreadedRunBytes : kInlineRunBytes, cold ? 0 : for_files),
        std::max(widest_row_, cold ? needs_.files.row_bytes : 0));
  }
  // Rows that are parsed or decoded cannot fill a bus, and longer runs would delay the first batch.
  if (resident_rows == rows_ || !needs_.data.has_size() || !has_cheap_rows_) {
    return steps_in(kGpuRunBytes, widest_row_);
  }
  return std::min(steps_in(kStagedRunBytes, stored_row_), steps_in(kMostRunBytes, widest_row_));
}

std::int64_t Pace::steps_to_share_calls() const {
  return std::min(kSharingSteps, steps_in(kGpuRunBytes, widest_row_));
}

}  // namespace stoker
