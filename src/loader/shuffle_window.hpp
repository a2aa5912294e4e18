#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <vector>

#include "core/owned_rows.hpp"
#include "core/row_source.hpp"
#include "order/run.hpp"

namespace stoker {

/// Rows held in memory, each with its number in the source and its fault if it has one.
struct HeldRows {
  struct Note {
    std::int64_t row;
    std::unique_ptr<const Fault> fault;

    Note(std::int64_t number, const Fault* met)
        : row(number), fault(met != nullptr ? std::make_unique<Fault>(*met) : nullptr) {}
  };

  HeldRows(const Schema& schema, std::int64_t capacity) : buffer(schema, capacity) {
    notes.reserve(capacity);
  }

  OwnedRows buffer;
  std::vector<Note> notes;  ///< Grows as places are first used.
};

/// One pass over a sequential source, shuffled by a Fisher-Yates shuffle that can reach only
/// `window` rows ahead. The order depends on seed, epoch and window alone.
class ShuffleWindow {
 public:
  /// Holds `capacity` rows, at least `window`.
  ShuffleWindow(const RowSource& source, std::int64_t window, std::int64_t capacity);

  void start(std::unique_ptr<Reader> reader, std::uint64_t seed, std::int64_t epoch);

  /// Reads until `count` rows are held or the source has ended, and no further, since more may be
  /// long in coming. A failure that is no row's is thrown from then on.
  void read_ahead(std::int64_t count);
  /// The same until `count` rows can be taken.
  void read_for(std::int64_t count) { read_ahead(count + window_ - 1); }

  /// The place in `held()` of the next row, until the next read.
  [[nodiscard]] std::int64_t take();

  [[nodiscard]] const HeldRows& held() const { return held_; }

  /// How many rows have been taken.
  [[nodiscard]] std::int64_t position() const { return taken_; }

  /// kUnknownSize until the source has ended.
  [[nodiscard]] std::int64_t size() const { return reader_ ? kUnknownSize : read_; }

 private:
  void read(std::int64_t count);

  std::int64_t window_;
  std::int64_t capacity_;
  HeldRows held_;
  std::int64_t most_per_read_;
  RowBuffer arrivals_;                // rows come side by side, and their places are scattered
  std::vector<std::int64_t> places_;  // circular, by position
  Scratch scratch_;

  std::unique_ptr<Reader> reader_;
  std::exception_ptr failure_;
  std::uint64_t seed_ = 0;
  std::int64_t epoch_ = 0;
  std::uint64_t key_ = 0;
  std::int64_t read_ = 0;
  std::int64_t taken_ = 0;
};

}  // namespace stoker
