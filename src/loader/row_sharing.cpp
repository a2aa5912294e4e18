#include "loader/row_sharing.hpp"

#include <algorithm>

#include "dataset/internals.hpp"

namespace stoker {

RowSharing::RowSharing(const Dataset& data, const LoaderOptions& options) {
  if (!options.device.is_cuda() || options.placement == Placement::streamed) return;
  if (source_of(data)->storage().may_vary) return;
  if (std::ranges::any_of(data.schema(), is_variable)) {
    return;  // each loader cuts or lays out its own
  }
  shelf_ = &DatasetAccess::shelves(data).of_gpu(options.device.index());
  lock_ = std::unique_lock(shelf_->mutex);
  found_ = shelf_->rows.lock();
}

Offer RowSharing::offer(const ResidentStore& store) const {
  const ResidentRows& rows = store.rows();
  if (&rows == found_.get()) return found_;
  // A failure may have passed by the time that the next loader is made.
  const bool whole =
      std::ranges::all_of(rows.faults, [](const auto& entry) { return entry.second.is_bad_row(); });
  if (shelf_ == nullptr || !whole || rows.count <= (found_ ? found_->count : 0)) return nullptr;
  const auto holder = std::make_shared<Offer>(rows.shared_from_this());
  Offer offer(holder, &rows);
  shelf_->rows = offer;
  return offer;
}

}  // namespace stoker
