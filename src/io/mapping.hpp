#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "core/row_source.hpp"
#include "io/file.hpp"

namespace stoker {

/// Read-only bytes that stay valid for as long as any copy of this lives.
struct SharedBytes {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;

  [[nodiscard]] SharedBytes from(std::size_t offset) const {
    return {bytes.subspan(offset), owner};
  }
};

/// All of a regular file.
SharedBytes map_file(const File& file);

/// Fresh memory whose pages cost nothing until they are written, so that a size claimed by a
/// header does no harm before the data has proved it. Throws a DataError that names `purpose`.
std::shared_ptr<std::byte> reserve_memory(std::size_t bytes, std::string_view purpose);

/// Tells the kernel how the mapped `bytes` will be read, if that is not as usual.
void advise_pages(std::span<const std::byte> bytes, Access access);

/// Starts reading the mapped `bytes` into memory, and does not wait.
void prefetch_pages(std::span<const std::byte> bytes);

/// Whether reading `bytes` is unlikely to wait for a disk, going by a sample of its pages.
bool is_in_memory(std::span<const std::byte> bytes);

}  // namespace stoker
