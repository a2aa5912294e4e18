#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace stoker {

struct ResidentRows;

/// Where the loaders of one Dataset find the rows that another has on a GPU.
/// Threading: any number of threads at once.
class Shelves {
 public:
  struct Shelf {
    /// Held while rows are brought, so that loaders made side by side do not each bring their own.
    std::recursive_mutex mutex;
    std::weak_ptr<const ResidentRows> rows;
  };

  [[nodiscard]] Shelf& of_gpu(int index) {
    const std::scoped_lock lock(mutex_);
    return shelves_[index];
  }

 private:
  std::mutex mutex_;
  std::map<int, Shelf> shelves_;
};

}  // namespace stoker
