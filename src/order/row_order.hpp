#pragma once

#include <cstdint>
#include <span>

#include "core/host_device.hpp"
#include "order/permutation.hpp"
#include "order/random.hpp"
#include "stoker/loader_options.hpp"

namespace stoker {

/// One epoch's order: a pure function from position to row. Small enough to pass to a kernel.
class RowOrder {
 public:
  RowOrder() = default;

  RowOrder(Order order, std::int64_t size, std::int64_t block_size, std::uint64_t key)
      : order_(order), size_(size), block_size_(block_size) {
    if (order == Order::shuffle) permutation_ = Permutation(size, key);
    if (order == Order::blocks) {
      whole_blocks_ = size / block_size;
      short_block_rows_ = size % block_size;
      permutation_ = Permutation(whole_blocks_, key);
    }
    set_key(key);
  }

  /// Makes this another epoch's order.
  STOKER_HOST_DEVICE void set_key(std::uint64_t key) {
    key_ = key;
    permutation_.set_key(key);
    short_block_start_ =
        block_size_ * static_cast<std::int64_t>(below(mix_bits(key), whole_blocks_ + 1));
  }

  [[nodiscard]] STOKER_HOST_DEVICE std::uint64_t key() const { return key_; }

  /// Positions past the end, which pad a last batch, start the order again.
  [[nodiscard]] STOKER_HOST_DEVICE std::int64_t row_at(std::int64_t position) const {
    if (position >= size_) position %= size_;
    if (order_ == Order::shuffle) return static_cast<std::int64_t>(permutation_(position));
    if (order_ == Order::sequential) return position;
    if (order_ == Order::random) {
      return static_cast<std::int64_t>(below(draw(key_, position), size_));
    }
    return row_in_blocks(position);
  }

  /// `row_at` for the positions from `first` on, with SIMD.
  void rows_from(std::int64_t first, std::span<std::int64_t> rows) const;

 private:
  // The rows that do not fill a block stay together too, and go in between two blocks at random.
  [[nodiscard]] STOKER_HOST_DEVICE std::int64_t row_in_blocks(std::int64_t position) const {
    if (position >= short_block_start_) {
      const std::int64_t offset = position - short_block_start_;
      if (offset < short_block_rows_) return size_ - short_block_rows_ + offset;
      position -= short_block_rows_;
    }
    const std::int64_t block = position / block_size_;
    return (static_cast<std::int64_t>(permutation_(block)) - block) * block_size_ + position;
  }

  Order order_ = Order::sequential;
  std::int64_t size_ = 0;
  std::int64_t block_size_ = 0;
  std::int64_t whole_blocks_ = 0;
  std::int64_t short_block_start_ = 0;
  std::int64_t short_block_rows_ = 0;
  std::uint64_t key_ = 0;
  Permutation permutation_;
};

/// Replaces each index by its image under `permutation`, with SIMD.
void permute_all(const Permutation& permutation, std::span<std::int64_t> indices);

}  // namespace stoker
