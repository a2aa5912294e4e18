#include <zlib.h>

#include "core/elements.hpp"
#include "core/text.hpp"
#include "io/zip_archive.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

// A part of the archive, every read of which is checked.
class Region {
 public:
  Region(std::span<const std::byte> bytes, const std::string& name) : bytes_(bytes), name_(name) {}

  [[nodiscard]] Region part(std::size_t offset, std::size_t count) const {
    require(offset <= bytes_.size() && count <= bytes_.size() - offset, "an entry lies outside it");
    return {bytes_.subspan(offset, count), name_};
  }
  [[nodiscard]] Region from(std::size_t offset) const { return part(offset, size() - offset); }

  [[nodiscard]] std::uint16_t u16(std::size_t offset) const { return read<std::uint16_t>(offset); }
  [[nodiscard]] std::uint32_t u32(std::size_t offset) const { return read<std::uint32_t>(offset); }
  [[nodiscard]] std::uint64_t u64(std::size_t offset) const { return read<std::uint64_t>(offset); }
  [[nodiscard]] std::string_view text() const { return as_text(bytes_); }
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }

  void require(bool condition, const char* fault) const {
    if (condition) return;
    throw DataError(
        formatted("{} is a damaged zip archive: {}. The file may be truncated; copy it again.",
                  name_, fault));
  }

 private:
  template <class T>
  [[nodiscard]] T read(std::size_t offset) const {
    return load<T>(part(offset, sizeof(T)).bytes_.data());
  }

  std::span<const std::byte> bytes_;
  const std::string& name_;
};

Region central_directory(const Region& archive) {
  constexpr std::size_t kEndRecord = 22;
  constexpr std::size_t kLocator = 20;
  const std::size_t tail = archive.size() - std::min(archive.size(), kEndRecord + 0xffff);
  const std::size_t found = archive.from(tail).text().rfind("PK\5\6");
  archive.require(found != std::string_view::npos, "its directory is missing");
  const std::size_t end = tail + found;
  archive.require(archive.size() - end >= kEndRecord, "its directory is cut short");
  if (end >= kLocator && archive.from(end - kLocator).text().starts_with("PK\6\7")) {
    const Region record = archive.from(archive.u64(end - kLocator + 8));
    archive.require(record.text().starts_with("PK\6\6"), "its zip64 directory is missing");
    return archive.part(record.u64(48), record.u64(40));
  }
  return archive.part(archive.u32(end + 16), archive.u32(end + 12));
}

// The zip64 field holds, in this order, just those of the values that did not fit.
void widen_values(const Region& extras, std::initializer_list<std::size_t*> values) {
  for (std::size_t at = 0; at + 4 <= extras.size(); at += 4 + extras.u16(at + 2)) {
    if (extras.u16(at) != 1) continue;
    const Region field = extras.part(at + 4, extras.u16(at + 2));
    for (std::size_t next = 0; std::size_t * value : values) {
      if (*value == kInZip64) *value = field.u64(8 * next++);
    }
    return;
  }
}

}  // namespace

std::vector<ZipMember> list_zip(std::span<const std::byte> archive, const std::string& name) {
  constexpr std::size_t kEntry = 46;
  constexpr std::size_t kLocalHeader = 30;
  const Region whole(archive, name);
  const Region directory = central_directory(whole);
  std::vector<ZipMember> members;
  for (std::size_t at = 0; at < directory.size();) {
    const Region entry = directory.from(at);
    whole.require(entry.text().starts_with("PK\1\2"), "its directory is garbled");
    ZipMember member{.name = std::string(entry.part(kEntry, entry.u16(28)).text()),
                     .method = entry.u16(10),
                     .encrypted = (entry.u16(8) & 1) != 0,
                     .crc = entry.u32(16),
                     .size = entry.u32(24),
                     .offset = entry.u32(42),
                     .packed_size = entry.u32(20)};
    widen_values(entry.part(kEntry + entry.u16(28), entry.u16(30)),
                 {&member.size, &member.packed_size, &member.offset});

    // The local header's name and extras can differ in length from the directory's.
    const Region local = whole.part(member.offset, kLocalHeader);
    whole.require(local.text().starts_with("PK\3\4"), "a member is not where its directory says");
    member.offset += kLocalHeader + local.u16(26) + local.u16(28);
    whole.require(member.packed_size <= whole.from(member.offset).size(), "a member is cut short");
    members.push_back(std::move(member));
    at += kEntry + entry.u16(28) + entry.u16(30) + entry.u16(32);
  }
  return members;
}

std::uint32_t crc_of(std::span<const std::byte> bytes, std::uint32_t so_far) {
  if (bytes.empty()) return so_far;
  return static_cast<std::uint32_t>(
      crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace stoker
