#pragma once

#include <cstdint>
#include <span>

#include "order/draws.hpp"

namespace stoker {

/// How many stand-ins are tried for a bad row.
inline constexpr int kStandInTries = 1024;

/// Says which row is at each position of an epoch: by the order alone, or by shares and weights.
/// Small enough to pass to a kernel.
class Sampler {
 public:
  Sampler() = default;

  Sampler(const LoaderOptions& options, std::int64_t epoch_size, Draws draws)
      : order_(options.order, epoch_size, options.block_size, 0),
        draws_(draws),
        seed_(options.seed),
        epoch_size_(epoch_size) {}

  STOKER_HOST_DEVICE void set_epoch(std::int64_t epoch) {
    epoch_ = epoch;
    order_.set_key(key_for(Purpose::order, seed_, epoch));
  }

  [[nodiscard]] STOKER_HOST_DEVICE std::uint64_t seed() const { return seed_; }

  /// For a processor that has its copy of the tables elsewhere.
  void set_draws(Draws draws) { draws_ = draws; }

  /// Positions past the end, which pad a last batch, start the epoch again.
  [[nodiscard]] STOKER_HOST_DEVICE std::int64_t row_at(std::int64_t position) const {
    if (draws_.parts == nullptr) return order_.row_at(position);
    if (position >= epoch_size_) position %= epoch_size_;
    std::uint64_t turn = turn_at(position);
    const std::int32_t index = draws_.part_at(turn);
    const DrawnPart& part = draws_.parts[index];
    if (draws_.aliases != nullptr) return draws_.pick(part, draw(order_.key(), position));
    const std::uint64_t lap = turn / part.size;
    return part.first +
           order_of(index, lap).row_at(static_cast<std::int64_t>(turn - lap * part.size));
  }

  /// `row_at` for the positions from `first` on, with SIMD.
  void rows_from(std::int64_t first, std::span<std::int64_t> rows) const;

  /// If the row at `position` is bad, the first of these that is good takes its place. They are of
  /// the same part of a mixture, and follow the weights.
  [[nodiscard]] STOKER_HOST_DEVICE std::int64_t stand_in(std::int64_t position, int attempt) const {
    if (position >= epoch_size_) position %= epoch_size_;
    const std::uint64_t word =
        draw(draw(key_for(Purpose::stand_in, seed_, epoch_), position), attempt);
    if (draws_.parts == nullptr) return static_cast<std::int64_t>(below(word, epoch_size_));
    std::uint64_t turn = turn_at(position);
    return draws_.pick(draws_.parts[draws_.part_at(turn)], word);
  }

 private:
  /// Turns count on from epoch to epoch. Kept to 63 bits, they cannot overflow within one.
  [[nodiscard]] STOKER_HOST_DEVICE std::uint64_t turn_at(std::int64_t position) const {
    return (static_cast<std::uint64_t>(epoch_) * epoch_size_ & INT64_MAX) + position;
  }

  /// A lap is one pass of a part over its rows.
  [[nodiscard]] STOKER_HOST_DEVICE RowOrder order_of(std::int32_t part, std::uint64_t lap) const {
    RowOrder order = draws_.parts[part].order;
    order.set_key(draw(key_for(Purpose::mixture, seed_, static_cast<std::int64_t>(lap)), part));
    return order;
  }

  void deal(std::int32_t side, std::uint64_t turn, std::int64_t first,
            std::span<std::uint8_t> places, std::int64_t* rows) const;
  void draw_from(std::int32_t index, std::uint64_t turn, std::int64_t first,
                 std::span<const std::uint8_t> places, std::int64_t* rows) const;

  RowOrder order_;
  Draws draws_;
  std::uint64_t seed_ = 0;
  std::int64_t epoch_ = 0;
  std::int64_t epoch_size_ = 0;
};

}  // namespace stoker
