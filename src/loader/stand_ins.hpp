#pragma once

#include "core/gather.hpp"
#include "core/known_faults.hpp"
#include "loader/slot.hpp"
#include "order/length_groups.hpp"

namespace stoker {

/// Some rows of one batch. A piece never spans batches, so that a failed read spoils only the batch
/// that needs the row.
struct Piece {
  std::int32_t step;
  std::int64_t index;  ///< Where it starts in the batch.
  std::span<std::int64_t> rows;
  const std::uint8_t* offsets = nullptr;  ///< Of each row from there, unless they are neighbours.

  [[nodiscard]] std::int64_t index_of(std::size_t i) const {
    return index + static_cast<std::int64_t>(offsets != nullptr ? offsets[i] : i);
  }
};

/// Deals with the faults in a source with a size: it puts a good row in the place of a bad one, or
/// spoils the step. It remembers bad rows, so that none is read twice.
/// Threading: any number of threads at once.
class StandIns {
 public:
  /// `groups` may be null, and must else outlive it.
  StandIns(const RowSource& source, const LoaderOptions& options, const Faults& resident,
           LengthGroups* groups);

  [[nodiscard]] bool replaces() const { return replaces_; }
  [[nodiscard]] GoOnAfter go_on_after() const {
    return replaces_ ? GoOnAfter::bad_rows : GoOnAfter::none;
  }
  [[nodiscard]] bool knows(std::int64_t row) const {
    return may_know_ && known_.find(row) != nullptr;
  }

  // Both change the rows of `piece`, and return false once they have spoiled its step.

  /// Before a read, or in place of one, for the faults that are known.
  bool replace_known(Slot& slot, const Piece& piece);
  /// For those that `read` has met. It then has the stand-ins.
  bool replace_found(Slot& slot, const Piece& piece, LocatedRows& read);

 private:
  bool replace(Slot& slot, const Piece& piece, std::size_t i, const Fault& fault,
               LocatedRows* read);
  void remember(std::int64_t row, const Fault& fault);

  bool replaces_;
  bool is_random_;
  bool may_know_;
  KnownFaults known_;
  LengthGroups* groups_;
};

}  // namespace stoker
