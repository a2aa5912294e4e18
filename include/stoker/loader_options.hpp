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

/// Where the samples wait.
enum class Placement {
  automatic,  ///< On a GPU, resident if that fits the memory limit. On the CPU, streamed;
              ///< so too on a GPU that shares the host's memory, if the rows lie there already.
  streamed,   ///< In the source, until a batch needs them.
  resident,   ///< In the device's memory, read once. Throws if they do not fit.
};

/// What a loader does about a bad row. No other failure is ever passed over.
enum class OnBadRow {
  fail,     ///< Throws in place of the batch that holds it.
  replace,  ///< A good row takes its place, so that steps, shapes and resume stay as they are.
};

/// The most that a loader may hold on its device, pinned memory included if that is the same RAM.
/// Set one member; what is free caps either.
struct MemoryLimit {
  std::size_t bytes = 0;
  double fraction = 0;  ///< Of the device's total memory, in (0, 1].
};

/// One rank's part of a data-parallel job. All ranks must use the same seed and options.
struct STOKER_API Shard {
  int rank = 0;
  int world_size = 1;
  int local_rank = 0;  ///< The rank within its node, for Device::for_local_rank.

  /// Reads the variables of torchrun, Open MPI, MVAPICH, MPICH, PALS, srun or PMIx, the first that
  /// is present. Without any, the job has one rank.
  /// Errors: OptionError if they are incomplete, contradictory or ambiguous.
  [[nodiscard]] static Shard from_environment();
};

struct LoaderOptions {
  std::int64_t batch_size = 0;  ///< Required. For one rank.
  Order order = Order::shuffle;
  std::uint64_t seed = 0;
  LastBatch last_batch = LastBatch::keep;
  std::vector<Transform> transforms{};  ///< At most one for each field; others are copied exactly.
  Device device = Device::cpu();
  StreamView stream{};  ///< Batches are ready in its order. Must outlive the loader and batches.
  Placement placement = Placement::automatic;
  MemoryLimit memory{};
  int depth = 2;                 ///< Ring slots prepared ahead; 2 is double buffering.
  std::optional<int> threads{};  ///< Workers; 0 works inside next(); unset picks what is fastest.
  Shard shard{};
  std::int64_t shuffle_window = 0;  ///< Rows that a sequential source holds in order to shuffle.
  std::int64_t block_size = 256;    ///< Rows in a run of Order::blocks.
  Progress progress{};              ///< Counts rows measured or made resident, during construction.
  OnBadRow on_bad_row = OnBadRow::fail;
  std::int64_t max_bad_rows = 100;  ///< Distinct rows that may be replaced. One more is an error.
  /// One for each row, which are then drawn with replacement, in proportion. In a mixture they
  /// choose the row within its part.
  std::vector<double> weights{};
  std::int64_t epoch_size = 0;  ///< Samples, with weights or a mixture. As many as rows if 0.
  /// Sorts each run of this many positions by the length of the sequence `data`, longest first, so
  /// that batches need little padding. It must exceed `batch_size`, and stay the same in a resume
  /// on other ranks. Every length is read while the loader is constructed.
  std::int64_t group_by_length = 0;
};

}  // namespace stoker
