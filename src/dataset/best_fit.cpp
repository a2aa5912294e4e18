#include "dataset/best_fit.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace stoker {
namespace {

// A set of numbers as a tree of 64-bit words, in which the next one is found in a few steps.
class NumberSet {
 public:
  explicit NumberSet(std::size_t end) {
    do {
      end = end / 64 + 1;
      levels_.emplace_back(end + 1);
    } while (end > 1);
  }

  void insert(std::size_t number) {
    for (std::vector<std::uint64_t>& words : levels_) {
      words[number / 64] |= std::uint64_t{1} << number % 64;
      number /= 64;
    }
  }

  void erase(std::size_t number) {
    for (std::vector<std::uint64_t>& words : levels_) {
      words[number / 64] &= ~(std::uint64_t{1} << number % 64);
      if (words[number / 64] != 0) return;
      number /= 64;
    }
  }

  /// The least from `number` on, or 0 if there is none.
  [[nodiscard]] std::size_t next(std::size_t number) const {
    std::size_t level = 0;
    for (; (levels_[level][number / 64] >> number % 64) == 0; number = number / 64 + 1) {
      if (++level == levels_.size()) return 0;
    }
    number += std::countr_zero(levels_[level][number / 64] >> number % 64);
    while (level-- > 0) number = 64 * number + std::countr_zero(levels_[level][number]);
    return number;
  }

 private:
  std::vector<std::vector<std::uint64_t>> levels_;
};

// The bins that have room, in a queue for each amount of it.
class OpenBins {
 public:
  explicit OpenBins(std::size_t capacity)
      : capacity_(capacity), queues_(capacity + 1), rooms_(capacity + 1) {}

  [[nodiscard]] std::size_t count() const { return behind_.size(); }

  /// Returns the bin that takes it.
  std::int64_t place(std::size_t length) {
    std::size_t room = rooms_.next(length);
    std::int64_t bin = std::ssize(behind_);
    if (room == 0) {
      room = capacity_;
      behind_.push_back(kNone);
    } else {
      bin = queues_[room].front;
      queues_[room].front = std::exchange(behind_[bin], kNone);
      if (queues_[room].front == kNone) rooms_.erase(room);
    }
    room -= length;
    if (room == 0) return bin;
    Queue& queue = queues_[room];
    if (queue.front == kNone) rooms_.insert(room);
    (queue.front == kNone ? queue.front : behind_[queue.back]) = bin;
    return queue.back = bin;
  }

 private:
  static constexpr std::int64_t kNone = -1;
  struct Queue {
    std::int64_t front = kNone;
    std::int64_t back = kNone;
  };

  std::size_t capacity_;
  std::vector<Queue> queues_;
  NumberSet rooms_;                   // whose queues are not empty
  std::vector<std::int64_t> behind_;  // each bin, in its queue
};

template <class Use>
void for_each_piece(std::span<const std::int32_t> lengths, std::int32_t longest, const Use& use) {
  for (std::int64_t row = 0; row < std::ssize(lengths); ++row) {
    for (std::int32_t start = 0; start < lengths[row];) {
      const std::int32_t length = std::min(lengths[row] - start, longest);
      use(PackedPiece{row, start, length});
      start += length;
    }
  }
}

}  // namespace

Bins fit_best(std::span<const std::int32_t> lengths, std::int32_t capacity, bool split) {
  const std::int32_t longest = split ? capacity : INT32_MAX;
  const auto slack_of = [=](const PackedPiece& piece) {
    return std::max(capacity - piece.length, 0);
  };
  std::vector<std::int64_t> ends(capacity + 1);  // of each slack, in the order of placing
  for_each_piece(lengths, longest, [&](const PackedPiece& piece) { ++ends[slack_of(piece)]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());

  // Only lengths matter to the fit, so the pieces themselves need no sorting.
  OpenBins open(capacity);
  std::vector<std::int64_t> bin_of(ends.back());
  for (std::int64_t turn = 0, slack = 0; turn < ends.back(); ++turn) {
    while (turn == ends[slack]) ++slack;
    bin_of[turn] = open.place(capacity - slack);
  }

  Bins bins{std::vector<PackedPiece>(bin_of.size()), std::vector<std::int64_t>(open.count() + 2)};
  for (const std::int64_t bin : bin_of) ++bins.starts[bin + 2];
  std::partial_sum(bins.starts.begin(), bins.starts.end(), bins.starts.begin());
  std::vector<std::int64_t>& place_of = bin_of;
  for (std::int64_t& each : place_of) each = bins.starts[each + 1]++;
  bins.starts.pop_back();

  ends.insert(ends.begin(), 0);
  std::vector<std::int64_t>& next_turn = ends;
  for_each_piece(lengths, longest, [&](const PackedPiece& piece) {
    bins.pieces[place_of[next_turn[slack_of(piece)]++]] = piece;
  });
  return bins;
}

}  // namespace stoker
