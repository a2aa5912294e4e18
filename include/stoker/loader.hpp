#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stoker/batch.hpp"
#include "stoker/dataset.hpp"
#include "stoker/export.hpp"
#include "stoker/loader_options.hpp"
#include "stoker/reports.hpp"

namespace stoker {

/// A place in the endless sequence of epochs.
struct Position {
  std::int64_t epoch = 0;   ///< From 0.
  std::int64_t sample = 0;  ///< Samples of that epoch that come before, over all ranks.

  bool operator==(const Position&) const = default;
};

/// Turns a data set into batches. A batch depends only on data, options and position: threads,
/// depth, placement and device never change a bit of it.
/// Threading: one caller at a time. Separate Loaders are independent. In the child of a fork,
///   using one throws OptionError and destroying it does nothing.
class STOKER_API Loader {
 public:
  class Epoch;

  /// Allocates the ring, and reads the rows that are to be resident, unless it can share those of
  /// another loader of this Dataset on the same GPU.
  /// Errors: OptionError, DeviceError; DataError if the data set is empty.
  Loader(const Dataset& data, const LoaderOptions& options);

  /// Waits for the calls of your source that are in progress, but not for a pipe. Batches that are
  /// still held stay valid.
  ~Loader();

  /// A moved-from Loader may only be assigned to or destroyed.
  Loader(Loader&&) noexcept;
  Loader& operator=(Loader&&) noexcept;

  /// The next batch, running on into the next epoch. Blocks until the batch is ready or, on a GPU,
  /// queued. Holding more batches than the ring has room for grows the ring.
  /// Errors: what reading a row threw, in place of the batch that holds it; the position stays, and
  ///   `seek` gets past it. That is a RowError for a bad row, unless it can be replaced.
  ///   DeviceError if the ring cannot grow or CUDA fails. OptionError if the stream is capturing a
  ///   graph.
  [[nodiscard]] Batch next();

  /// Waits at most that long, and tells whether `next()` would then return or throw at once. With
  /// no workers it prepares the batch itself, however long that takes.
  bool wait_for(std::chrono::milliseconds most);

  /// Batches in a whole epoch, which are as many on every rank. Throws OptionError for a sequential
  /// source.
  [[nodiscard]] std::int64_t steps_per_epoch() const;

  /// The names of every batch's fields, in the data set's order. What a field's transforms deliver
  /// stands in its place, and a sequence's lengths or offsets follow it.
  [[nodiscard]] std::vector<std::string> fields() const;

  /// The rest of the current epoch, for a range-based `for`. Must not outlive the Loader.
  [[nodiscard]] Epoch epoch() &;

  /// Seeks to the start of epoch `number` first.
  [[nodiscard]] Epoch epoch(std::int64_t number) &;

  /// Where the next batch starts. After an epoch's last batch this is `{epoch + 1, 0}`. To
  /// know that of a sequential source, it may wait for the next row.
  [[nodiscard]] Position position() const;

  /// Takes constant time, except that a sequential source replays. Held batches stay valid. The end
  /// of an epoch, or less than a step past it, means the start of the next. Throws OptionError for
  /// a place that does not exist.
  void seek(Position position);

  /// One line of text that records what has been delivered, not what has been prefetched.
  [[nodiscard]] std::string save_state() const;

  /// Continues from a saved state. Batch size, world size, threads and device may have changed.
  /// Errors: DataError if the state is damaged, or is of another size, schema, split, subset, seed,
  ///   order, mixture, `weights`, `epoch_size`, `group_by_length` or vocabulary. The data's values
  ///   and file names are not checked.
  void load_state(std::string_view state);

  /// The rows that were replaced in the batches that this loader has delivered, each once, in the
  /// order of the data set. A saved state does not carry them.
  [[nodiscard]] std::vector<RowError> bad_rows() const;

  /// What it decided, and the memory that it holds now.
  [[nodiscard]] Plan plan() const;

  /// How long the caller has waited for data, and what would help.
  [[nodiscard]] Stats stats() const;

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

/// A single-pass range of batches. It releases each before it takes the next, and takes none until
/// it is asked for, so a loop that stops early loses nothing. Move a batch out to keep it.
class STOKER_API Loader::Epoch {
 public:
  /// An input iterator, whose end is a sentinel.
  class Iterator {
   public:
    using value_type = Batch;
    using difference_type = std::ptrdiff_t;

    Batch& operator*() const { return *epoch_->current(); }
    Iterator& operator++() {
      epoch_->current().reset();
      epoch_->taken_ = false;
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !epoch_->current(); }

   private:
    friend class Epoch;

    explicit Iterator(Epoch* epoch) : epoch_(epoch) {}

    Epoch* epoch_;
  };

  [[nodiscard]] Iterator begin() & {
    batch_.reset();
    taken_ = false;
    return Iterator(this);
  }
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }

 private:
  friend class Loader;

  Epoch(Impl* loader, std::int64_t number) : loader_(loader), number_(number) {}
  std::optional<Batch>& current();

  Impl* loader_;
  std::int64_t number_;
  std::optional<Batch> batch_;
  bool taken_ = false;
};

}  // namespace stoker
