#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "stoker/device.hpp"
#include "stoker/export.hpp"
#include "stoker/progress.hpp"
#include "stoker/transform.hpp"

namespace stoker {

/// The order of an epoch. For given data, seed and epoch it is the same in every release.
enum class Order {
  shuffle,     ///< Every row once, in a new order each epoch.
  sequential,  ///< Every row once, as stored.
  random,      ///< As many rows as there are, drawn with replacement.
  blocks,      ///< Every row once: runs of `block_size` rows, shuffled. Kind to slow disks.
};

/// What becomes of an epoch's last step if too few rows are left to fill it.
enum class LastBatch {
  keep,  ///< It is short.
  drop,  ///< It is left out.
  pad,   ///< It is filled with the epoch's first rows; see Batch::valid.
};

/// Where the rows wait until a batch needs them.
enum class Placement {
  /// On a GPU, resident if that fits the memory limit. On the CPU, streamed; so too on a GPU that
  /// shares the host's memory, if the rows lie there already.
  automatic,
  streamed,  ///< In the source. They are read, and copied to the device, for each batch.
  resident,  ///< In the device's memory, read once. Throws if they do not fit.
};

/// What a loader does about a bad row. No other failure is ever passed over.
enum class OnBadRow {
  fail,     ///< Throws in place of the batch that holds it.
  replace,  ///< A good row takes its place, so that steps, shapes and resume stay as they are.
};

/// The most that a loader may hold on its device, pinned memory included if that is the same RAM.
/// Set one member; what is free caps either.
struct MemoryLimit {
  std::size_t bytes = 0;  ///< In bytes. Not used if 0.
  double fraction = 0;    ///< Of the device's total memory, in (0, 1]. Not used if 0.
};

/// One rank's part of a data-parallel job. All ranks must use the same seed and options.
struct STOKER_API Shard {
  int rank = 0;        ///< This process's number in the job, from 0.
  int world_size = 1;  ///< Ranks in the job.
  int local_rank = 0;  ///< The rank within its node, for Device::for_local_rank.

  /// Reads the variables of torchrun, Open MPI, MVAPICH, MPICH, PALS, srun or PMIx, the first that
  /// is present. Without any, the job has one rank.
  /// Errors: OptionError if they are incomplete, contradictory or ambiguous.
  [[nodiscard]] static Shard from_environment();
};

/// How a Loader or GraphLoader makes its batches.
struct LoaderOptions {
  std::int64_t batch_size = 0;             ///< Rows in a batch, for one rank. Required.
  Order order = Order::shuffle;            ///< Of each epoch.
  std::uint64_t seed = 0;                  ///< Of the order and of all augmentation.
  LastBatch last_batch = LastBatch::keep;  ///< For when the steps do not divide the data.

  /// What happens to fields on their way. A field that has none is copied exactly.
  std::vector<Transform> transforms{};

  Device device = Device::cpu();  ///< Where the batches are delivered.

  /// Batches are ready in its order; the legacy default stream if unset. It must outlive the loader
  /// and its batches.
  StreamView stream{};

  Placement placement = Placement::automatic;  ///< Whether rows stay on the device.

  /// If unset, `automatic` keeps the rows on a GPU only if all fit in a quarter of its free memory.
  MemoryLimit memory{};

  int depth = 2;  ///< Slots of the ring that are prepared ahead; 2 is double buffering.

  /// Worker threads. With 0 the work is done inside `next()`. If unset, they suit the source and
  /// the device, up to the usable cores or 32. Rows that are in memory get few or none on the CPU.
  std::optional<int> threads{};

  Shard shard{};  ///< This rank's part of each step; the whole of it if unset.

  /// Rows that a sequential source holds in order to shuffle. If 0, it can only be read in order.
  std::int64_t shuffle_window = 0;

  std::int64_t block_size = 256;  ///< Rows in a block of Order::blocks.
  Progress progress{};            ///< If set, hears of the rows that the constructor reads.

  OnBadRow on_bad_row = OnBadRow::fail;  ///< For a row whose own data is at fault.
  std::int64_t max_bad_rows = 100;  ///< Distinct rows that may be replaced. One more is an error.

  /// One for each row, which are then drawn with replacement, in proportion. In a mixture they
  /// choose the row within its part. If empty, `order` alone chooses.
  std::vector<double> weights{};

  /// Samples in an epoch over all ranks, with weights or a mixture. As many as rows if 0.
  std::int64_t epoch_size = 0;

  /// Sorts so many samples at a time by length, longest first, so that batches need little padding;
  /// not at all if 0. It goes by the field `data`, or else the first sequence. It must exceed
  /// `batch_size`, and stay the same in a resume on other ranks. The constructor reads every
  /// length.
  std::int64_t group_by_length = 0;
};

}  // namespace stoker
