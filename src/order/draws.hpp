#pragma once

#include <cstdint>

#include "core/host_device.hpp"
#include "order/random.hpp"
#include "order/row_order.hpp"

// The tables by which rows are drawn by share and by weight, in the memory of whoever reads them.
namespace stoker {

/// Deals the turns 0, 1, 2, ... to two sides, so that after any number of them each has its share,
/// rounded. A side is another split, or as ~N the part N.
struct Split {
  std::uint64_t minor_share;  ///< Of 2^64.
  std::int32_t minor;
  std::int32_t major;

  [[nodiscard]] STOKER_HOST_DEVICE std::uint64_t remainder_before(std::uint64_t turn) const {
    return turn * minor_share + (std::uint64_t{1} << 63);
  }
  [[nodiscard]] STOKER_HOST_DEVICE std::uint64_t minor_turns_before(std::uint64_t turn) const {
    return below(turn, minor_share) + (turn * minor_share >> 63);
  }
  [[nodiscard]] STOKER_HOST_DEVICE bool is_minor(std::uint64_t turn) const {
    return remainder_before(turn) > ~minor_share;
  }
};

/// Consecutive rows to draw from: a part of a mixture, or all of a data set with weights.
struct DrawnPart {
  RowOrder order;
  std::int64_t first;
  std::int64_t size;
  std::uint64_t alias_mask;  ///< The low bits, as many as a row of the part needs.
};

struct Draws {
  const DrawnPart* parts = nullptr;  ///< Null without weights or a mixture.
  const Split* splits = nullptr;
  /// With weights, Walker's alias table for each part: a row's entry has the chance that it keeps a
  /// draw, and in its low bits the row that gets the draw otherwise.
  const std::uint64_t* aliases = nullptr;
  std::int32_t root = ~0;  ///< As a side of a split.

  /// The part whose turn it is. `turn` becomes the number of those that it has had before.
  [[nodiscard]] STOKER_HOST_DEVICE std::int32_t part_at(std::uint64_t& turn) const {
    std::int32_t side = root;
    while (side >= 0) {
      const Split split = splits[side];
      const std::uint64_t before = split.minor_turns_before(turn);
      const bool minor = split.is_minor(turn);
      side = minor ? split.minor : split.major;
      turn = minor ? before : turn - before;
    }
    return ~side;
  }

  /// The row of `part` that a random word picks, by weight if there are weights.
  [[nodiscard]] STOKER_HOST_DEVICE std::int64_t pick(const DrawnPart& part,
                                                     std::uint64_t word) const {
    std::uint64_t row = below(word, part.size);
    if (aliases != nullptr) {
      const std::uint64_t entry = aliases[part.first + row];
      const std::uint64_t fraction = word * part.size;  // what `below` has left of the word
      row =
          (fraction | part.alias_mask) < (entry & ~part.alias_mask) ? row : entry & part.alias_mask;
    }
    return part.first + static_cast<std::int64_t>(row);
  }
};

}  // namespace stoker
