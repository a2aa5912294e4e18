#pragma once

#include <cstddef>
#include <cstdint>

#include "core/host_device.hpp"
#include "core/sequences.hpp"

namespace stoker {

/// A checked Padding, as plain data that can be passed to a kernel.
struct Padder {
  std::int32_t longest = kLongestSequence;  ///< Items past so many are cut off.
  std::int32_t width = 0;                   ///< Of every row, or 0 if that depends on the batch.
  std::int32_t multiple = 1;
  bool end_to_end = false;
  bool truncates = false;
  std::uint64_t bits = 0;  ///< Of one delivered element of padding.

  [[nodiscard]] STOKER_HOST_DEVICE std::int32_t kept_of(std::int64_t length) const {
    return length < longest ? static_cast<std::int32_t>(length) : longest;
  }
};

/// What the host has worked out for one batch of sequences.
struct BatchShape {
  std::byte* out = nullptr;  ///< Null if the batch is spoiled, and its rows cannot be trusted.
  std::int64_t width = 0;    ///< Items in a row, or if they lie end to end, in all.
};

/// The same for a run.
struct RunShapes {
  const BatchShape* batches = nullptr;
  const std::int32_t* starts = nullptr;  ///< If end to end: of each item of the run, in its batch.
  std::int64_t widest = 0;               ///< The most items that one row has to write.
};

}  // namespace stoker
