#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/file.hpp"

// As much of the zip format as NumPy uses: stored and deflated members, with or without zip64.
namespace stoker {

/// A size or offset with this value is to be found in a zip64 field.
inline constexpr std::uint32_t kInZip64 = 0xffffffff;

struct ZipMember {
  std::string name;
  std::uint16_t method = 0;  ///< 0 is stored, 8 is deflated.
  bool encrypted = false;
  std::uint32_t crc = 0;
  std::size_t size = 0;    ///< Unpacked.
  std::size_t offset = 0;  ///< Of its bytes in the archive.
  std::size_t packed_size = 0;
};

/// Every member lies within `archive`. Throws a DataError that starts with `name`.
std::vector<ZipMember> list_zip(std::span<const std::byte> archive, const std::string& name);

std::uint32_t crc_of(std::span<const std::byte> bytes, std::uint32_t so_far = 0);

/// Writes stored zip64 members to an empty file, one after another. Each starts on a multiple of 64
/// bytes, so that it can be used where it is mapped.
class ZipWriter {
 public:
  explicit ZipWriter(const File& file) : file_(file) {}

  /// Leaves `head_bytes` at the member's start, for what is known only at its end.
  void begin_member(std::string name, std::size_t head_bytes);
  void write(std::span<const std::byte> bytes);
  void end_member(std::span<const std::byte> head);

  /// Writes the directory.
  void finish();

 private:
  const File& file_;
  std::size_t end_ = 0;
  std::vector<ZipMember> members_;
  std::vector<std::size_t> header_offsets_;
};

}  // namespace stoker
