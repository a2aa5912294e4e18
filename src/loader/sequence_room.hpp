#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "loader/requirements.hpp"

namespace stoker {

/// What one step takes for its sequences, beyond what is of one size.
struct SequenceRoom {
  std::size_t values = 0;   ///< As they are staged.
  std::size_t varying = 0;  ///< As they are delivered, where that depends on the rows.
};

/// For batches whose lengths are as usual, or with `at_worst` as long as they can be.
SequenceRoom room_for_sequences(const Requirements& needs, bool at_worst);

/// Whether slots are made for the worst. Resident rows may take all of a limit, and leave a slot no
/// room to grow. With a bound on lengths, a limit that is too small shows now and not hours later.
bool plans_for_longest(const Requirements& needs, std::int64_t resident_rows);

/// Whether there are sequences, and each has a `length` or `max_length`.
bool has_bounded_sequences(const std::vector<FieldTransform>& transforms);

/// The most items of a stored field that any of `transforms` delivers.
std::int64_t most_items_needed(const std::vector<FieldTransform>& transforms, std::size_t field);

}  // namespace stoker
