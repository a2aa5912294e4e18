#include "loader/stand_ins.hpp"

namespace stoker {

StandIns::StandIns(const RowSource& source, const LoaderOptions& options, const Faults& resident,
                   LengthGroups* groups)
    : replaces_(options.on_bad_row == OnBadRow::replace),
      is_random_(source.augments() > 0),
      may_know_(replaces_ || !resident.empty()),
      known_(*source.size(), std::max(std::ssize(resident), replaces_ ? options.max_bad_rows : 0)),
      groups_(groups) {
  for (const auto& [row, fault] : resident) known_.add(row, fault);
}

bool StandIns::replace_known(Slot& slot, const Piece& piece) {
  if (!may_know_) return true;
  for (std::size_t i = 0; i < piece.rows.size(); ++i) {
    const Fault* const fault = known_.find(piece.rows[i]);
    if (fault != nullptr && !replace(slot, piece, i, *fault, nullptr)) return false;
  }
  return true;
}

bool StandIns::replace_found(Slot& slot, const Piece& piece, LocatedRows& read) {
  for (const auto& [i, fault] : read.faults()) {
    remember(piece.rows[i], fault);
    if (!replace(slot, piece, i, fault, &read)) return false;
  }
  return true;
}

bool StandIns::replace(Slot& slot, const Piece& piece, std::size_t i, const Fault& fault,
                       LocatedRows* read) {
  const std::int64_t index = piece.index_of(i);
  const auto spoil = [&](std::exception_ptr error) {
    slot.fail(piece.step, index, std::move(error));
    return false;
  };
  if (!replaces_ || !fault.is_bad_row()) return spoil(fault.error(piece.rows[i]));
  const RowError error(*fault.cause, piece.rows[i]);
  const Run& run = slot.run();
  std::int64_t position = run.position_of(piece.step, index);
  if (groups_ != nullptr) position = groups_->drawn_at(run, position);  // which knows its part
  for (int attempt = 0; attempt < kStandInTries; ++attempt) {
    const std::int64_t row = run.sampler.stand_in(position, attempt);
    const Fault* met = known_.find(row);
    const auto found =
        met == nullptr && read != nullptr ? read->read_instead(i, row) : std::nullopt;
    if (found) remember(row, *(met = &*found));
    if (met != nullptr && !met->is_bad_row()) return spoil(met->error(row));
    if (met != nullptr) continue;
    piece.rows[i] = row;
    slot.replace(piece.step, {index, row, error});
    return true;
  }
  return spoil(std::make_exception_ptr(no_stand_in(error)));
}

// A row that chance has made bad may be good at another position.
void StandIns::remember(std::int64_t row, const Fault& fault) {
  if (replaces_ && fault.is_bad_row() && (!is_random_ || fault.before_augment)) {
    known_.add(row, fault);
  }
}

}  // namespace stoker
