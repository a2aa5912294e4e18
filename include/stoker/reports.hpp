#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>

#include "stoker/device.hpp"
#include "stoker/export.hpp"
#include "stoker/loader_options.hpp"

namespace stoker {

/// How a loader reads its files. None of this changes a batch.
enum class FileAccess {
  none,        ///< The rows are in memory, or come from your own source.
  cached,      ///< In place, since the files are in the page cache.
  read_ahead,  ///< Coming rows are asked for early, and then their surroundings, since all fits.
  rows_only,  ///< Coming rows are asked for early, and nothing else, since the files exceed memory.
  stream,     ///< Forwards only.
};

/// What a loader decided, and the memory that it holds now.
struct Plan {
  Device device = Device::cpu();              ///< Where the batches are delivered.
  Placement placement = Placement::streamed;  ///< `resident` if every row is, else `streamed`.
  std::int64_t resident_rows = 0;             ///< Rows [0, resident_rows) stay on the device.
  std::size_t device_bytes = 0;               ///< For resident rows and the ring.
  std::size_t pinned_bytes = 0;               ///< Of the host, for rows on their way to a GPU.
  int threads = 0;                            ///< Workers.
  FileAccess file_access = FileAccess::none;  ///< As it found the files when it was made.
};

/// The stage that sets the pace.
enum class Stage {
  caller,   ///< Your loop: the loader keeps up.
  reading,  ///< The disk, parsing, decoding, or your own source and functions.
  copying,  ///< The bus to the GPU.
};

/// Where the time has gone, from the first `next()` to the latest. On the CPU a wait is time spent
/// in `next()`. On a GPU it is time in which the streams that read batches had no work for want of
/// one, measured there, as far as the GPU has got.
struct Stats {
  std::int64_t batches = 0;          ///< Delivered.
  std::int64_t samples = 0;          ///< In those batches.
  double seconds = 0;                ///< In all.
  double reading_wait_seconds = 0;   ///< While rows were read and assembled.
  double copying_wait_seconds = 0;   ///< While rows were on their way to a GPU.
  double waiting_share = 0;          ///< Both waits over `seconds`.
  Stage bottleneck = Stage::caller;  ///< The caller, unless `waiting_share` is at least 5%.
  const char* advice = "";           ///< The option worth changing, in words. Never dangles.
};

/// One line for people. The wording may change.
STOKER_API std::ostream& operator<<(std::ostream& out, const Plan& plan);
STOKER_API std::ostream& operator<<(std::ostream& out, const Stats& stats);

}  // namespace stoker
