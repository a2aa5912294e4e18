#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <vector>

#include "core/row_source.hpp"
#include "order/run.hpp"

namespace stoker {

/// Rows held in memory, each with its number in the source and what reading it threw.
struct HeldRows {
  struct Note {
    std::int64_t row = 0;
    std::exception_ptr error;
  };

  HeldRows(const Schema& schema, std::int64_t capacity) : buffer(schema, capacity) {
    notes.reserve(capacity);
  }

  RowBuffer buffer;
  std::vector<Note> notes;  ///< Grows as places are first used.
};

/// One pass over a sequential source, shuffled by a Fisher-Yates shuffle that can reach only
/// `window` rows ahead. The order depends on the key and the window alone.
class ShuffleWindow {
 public:
  /// Holds `capacity` rows, at least `window`.
  ShuffleWindow(const Schema& schema, std::int64_t window, std::int64_t capacity);

  void start(std::unique_ptr<Reader> reader, std::uint64_t key);

  /// Reads until the window is full or the source has ended.
  void refill();

  /// The place in `held()` of the next row, until the next refill. Call it only while a row is
  /// left, and at most `capacity - window + 1` times between refills.
  [[nodiscard]] std::int64_t take();

  [[nodiscard]] const HeldRows& held() const { return held_; }

  /// How many rows have been taken.
  [[nodiscard]] std::int64_t position() const { return taken_; }

  /// kUnknownSize until the source has ended.
  [[nodiscard]] std::int64_t size() const { return reader_ ? kUnknownSize : read_; }

 private:
  std::int64_t window_;
  std::int64_t capacity_;
  HeldRows held_;
  std::int64_t most_per_read_;
  RowBuffer arrivals_;                // rows come side by side, and their places are scattered
  std::vector<std::int64_t> places_;  // circular, by position

  std::unique_ptr<Reader> reader_;
  std::uint64_t key_ = 0;
  std::int64_t read_ = 0;
  std::int64_t taken_ = 0;
};

}  // namespace stoker
