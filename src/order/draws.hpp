#pragma once

#include <cstdint>

#include "core/host_device.hpp"
#include "order/random.hpp"
#include "order/row_order.hpp"

// The tables by which rows are drawn by share and by weight, in the memory of whoever reads them.
namespace stoker {

/// Deals the turns 0, 1, 2, ... to two sides. It cuts them into rounds, in each of which the minor
/// side is due one. That one is picked at random, or a rank could fall in step with the rounds and
/// never see a side. A side is another split, or as ~N the part N.
struct Split {
  std::uint64_t minor_share;  ///< Of 2^64, and at least 2.
  std::uint64_t key;
  std::int32_t minor;
  std::int32_t major;

  /// Of the round that a turn is in.
  struct Round {
    std::uint64_t number;
    std::uint64_t minor_turn;
    std::uint64_t end;

    [[nodiscard]] STOKER_HOST_DEVICE std::uint64_t minor_turns_before(std::uint64_t turn) const {
      return number + (turn > minor_turn ? 1 : 0);
    }
  };

  [[nodiscard]] STOKER_HOST_DEVICE Round round_of(std::uint64_t turn) const {
    const std::uint64_t number = below(turn, minor_share);
    const std::uint64_t fraction = turn * minor_share;
    const std::uint64_t first = fraction < minor_share ? turn : turn - fraction / minor_share;
    const std::uint64_t end = turn + ~fraction / minor_share + 1;
    return {number, first + below(draw(key, number), end - first), end};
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
      const Split::Round round = split.round_of(turn);
      const std::uint64_t before = round.minor_turns_before(turn);
      const bool minor = turn == round.minor_turn;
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
