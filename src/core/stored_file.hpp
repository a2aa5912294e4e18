#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory_resource>
#include <vector>

namespace stoker {

/// A file whose rows are read where they lie. Threading: any number of threads at once.
class StoredFile {
 public:
  virtual ~StoredFile() = default;

  [[nodiscard]] virtual std::size_t size() const = 0;
  /// Throws DataError if it has been cut, so that touching its bytes would kill the process.
  virtual void require_whole() const = 0;
  /// Throws DataError if it has been written to since it was opened.
  virtual void require_unchanged() const = 0;

  /// Starts reading those bytes into memory, and no others. Does not wait.
  virtual void fetch(std::size_t begin, std::size_t end) const = 0;
  /// Whether that byte can be read without waiting for a disk.
  [[nodiscard]] virtual bool is_cached(std::size_t offset) const = 0;
};

/// The bytes [begin, end) of a file.
struct Extent {
  const StoredFile* file;
  std::size_t begin;
  std::size_t end;
};
using Extents = std::vector<Extent>;

/// The files that some reads have pointed into. Each is looked at twice, however many its rows:
/// before its first is touched, and after the last has been used.
class FileWatch {
 public:
  void add(const StoredFile& file) {
    const auto place = std::ranges::lower_bound(files_, &file);
    if (place != files_.end() && *place == &file) return;
    file.require_whole();
    files_.insert(place, &file);
  }
  /// If this returns, what was read is what the files held when they were opened.
  void require_unchanged() const {
    for (const StoredFile* file : files_) file->require_unchanged();
  }

 private:
  std::array<std::byte, 4096> stack_;
  std::pmr::monotonic_buffer_resource memory_{stack_.data(), stack_.size()};
  std::pmr::vector<const StoredFile*> files_{&memory_};
};

}  // namespace stoker
