#pragma once

#include <cstdint>
#include <vector>

#include "sources/hdf5/library/stored_set.hpp"

// From a chunk as it is stored to rows, for a set that `needs_no_library`. libhdf5 would do the
// same, but for only one thread at a time.
namespace stoker::hdf5 {

/// Turns `chunk` into its elements. `skipped` has a bit for each filter that was not applied to it.
/// Errors: Damage.
void undo_filters(const StoredSet& set, std::uint32_t skipped, std::vector<std::byte>& chunk,
                  std::vector<std::byte>& spare);

/// Copies what the chunk at `corner` has of `out`, which has `extents` and starts at `first_row`.
void place_chunk(const StoredSet& set, const std::byte* chunk, const Shape& corner,
                 std::int64_t first_row, const Shape& extents, std::byte* out);

}  // namespace stoker::hdf5
