#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "core/stored_file.hpp"
#include "io/file.hpp"

namespace stoker {

/// Read-only bytes that stay valid for as long as any copy of this lives.
struct SharedBytes {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;
  const StoredFile* file = nullptr;  ///< If they are mapped from one.
  std::size_t offset = 0;            ///< In it.

  [[nodiscard]] SharedBytes from(std::size_t first, std::size_t count = std::dynamic_extent) const {
    return {bytes.subspan(first, count), owner, file, offset + first};
  }
  /// Adds the bytes [begin, end) of these, if they are a file's.
  void locate(std::size_t begin, std::size_t end, Extents& out) const {
    if (file != nullptr) out.push_back({file, offset + begin, offset + end});
  }
  [[nodiscard]] double file_bytes() const {
    return file != nullptr ? static_cast<double>(bytes.size()) : 0;
  }
};

/// All of a regular file.
SharedBytes map_file(const File& file);

/// Keeps a regular file in being without a descriptor, so that no other gets its inode's number.
std::shared_ptr<const void> keep_inode(const File& file);

/// Fresh memory whose pages cost nothing until they are written, so that a size claimed by a
/// header does no harm before the data has proved it. Throws a DataError that names `purpose`.
std::shared_ptr<std::byte> reserve_memory(std::size_t bytes, std::string_view purpose);

}  // namespace stoker
