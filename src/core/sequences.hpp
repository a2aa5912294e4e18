#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/fields.hpp"

// A sequence is a field whose first extent varies. Its items are what lies along that axis.
namespace stoker {

/// Batches give lengths as i32.
inline constexpr std::int64_t kLongestSequence = INT32_MAX;

/// What a row of a sequence holds. Views move it like any other bytes. The values are packed, with
/// any alignment, in memory that lasts as long as the source or else in the read's Arena.
struct SequenceRef {
  const std::byte* values = nullptr;
  std::int64_t length = 0;  ///< In items.
};
static_assert(sizeof(SequenceRef) == kSequenceRefBytes);

inline Field item_of(Field sequence) {
  sequence.shape.erase(sequence.shape.begin());
  return sequence;
}

inline std::size_t item_bytes(const Field& sequence) {
  std::size_t bytes = size_of(sequence.dtype);
  for (std::size_t axis = 1; axis < sequence.shape.size(); ++axis) bytes *= sequence.shape[axis];
  return bytes;
}

inline bool has_sequences(const Schema& schema) { return std::ranges::any_of(schema, is_sequence); }

/// For Storage::scratch_bytes: a guess at what a sequence takes that is made as it is read.
inline constexpr std::size_t kUsualSequenceBytes = 4096;

}  // namespace stoker
