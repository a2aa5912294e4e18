#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/file.hpp"
#include "io/input.hpp"

struct archive;

// Zip archives, through libarchive. Names are UTF-8 whatever the locale. Errors: DataError.
namespace stoker {

struct ZipMember {
  enum class Compression { none, deflate, unsupported };  ///< Encryption is unsupported too.

  std::string name;
  Compression compression;
  std::size_t size;    ///< Unpacked, as the archive claims.
  std::size_t offset;  ///< Of its bytes in the archive.
};

/// Reads no member's contents. Messages call the archive `name`.
std::vector<ZipMember> list_zip(std::span<const std::byte> zip, const std::string& name);

/// The contents of `member`, whose checksum is verified at their end. `zip` must outlive them.
std::unique_ptr<Input> unzip(std::span<const std::byte> zip, const ZipMember& member,
                             std::string name);

/// The contents of an uncompressed member where they lie, once their checksum is verified.
SharedBytes stored_member(const SharedBytes& zip, const ZipMember& member, std::string name);

/// Writes uncompressed zip64 members to an empty file, one after another.
class ZipWriter {
 public:
  explicit ZipWriter(const File& file);

  void begin_member(const std::string& name, std::size_t size);
  void write(std::span<const std::byte> bytes);
  void finish();

 private:
  void require(bool succeeded) const;

  const File& file_;
  std::shared_ptr<archive> archive_;
};

}  // namespace stoker
