#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace stoker {

/// A sequence, or a part of a long one.
struct PackedPiece {
  std::int64_t row;
  std::int32_t start;  ///< In the sequence.
  std::int32_t length;
};

/// Which pieces share each bin.
struct Bins {
  std::vector<PackedPiece> pieces;
  std::vector<std::int64_t> starts;  ///< In those, of each bin, and then their end.

  [[nodiscard]] std::span<const PackedPiece> operator[](std::int64_t bin) const {
    return {pieces.begin() + starts[bin], pieces.begin() + starts[bin + 1]};
  }
};

/// Best-fit decreasing, in time linear in the pieces and the `capacity`. Longest first, and in
/// order of row on a tie, each piece goes to the bin with the least room that fits it, and on a tie
/// to the one that has had that room longest. A sequence past `capacity` is cut if `split`, and
/// else has a bin to itself. Empty ones are left out. The order that a seed gives rests on all
/// this.
Bins fit_best(std::span<const std::int32_t> lengths, std::int32_t capacity, bool split);

}  // namespace stoker
