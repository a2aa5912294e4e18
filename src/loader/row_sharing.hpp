#pragma once

#include <memory>
#include <mutex>

#include "dataset/shelves.hpp"
#include "loader/resident_store.hpp"

namespace stoker {

/// Keeps resident rows on offer to later loaders. Loaders hold one and their batches do not, since
/// borrowed arrays may be changed once no loader is left.
using Offer = std::shared_ptr<const ResidentRows>;

/// The making of one loader, during which others of that Dataset and GPU wait.
class RowSharing {
 public:
  RowSharing(const Dataset& data, const LoaderOptions& options);

  /// The rows of another loader, or null.
  [[nodiscard]] std::shared_ptr<const ResidentRows> on_offer() const {
    return found_ ? found_->shared_from_this() : nullptr;
  }

  /// For a store that has been filled. Null if its rows are of no use to others.
  [[nodiscard]] Offer offer(const ResidentStore& store) const;

 private:
  Shelves::Shelf* shelf_ = nullptr;
  std::unique_lock<std::recursive_mutex> lock_;
  Offer found_;
};

}  // namespace stoker
