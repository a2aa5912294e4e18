#include <zlib.h>

#include "core/fields.hpp"
#include "core/text.hpp"
#include "io/zip_archive.hpp"

namespace stoker {
namespace {

constexpr std::uint16_t kZip64Version = 45;

// Builds a little-endian record.
class ZipRecord {
 public:
  explicit ZipRecord(std::string_view signature) : bytes_(signature) {}

  ZipRecord& u16(std::size_t value) { return number(value, 2); }
  ZipRecord& u32(std::size_t value) { return number(value, 4); }
  ZipRecord& u64(std::size_t value) { return number(value, 8); }

  ZipRecord& text(std::string_view text) {
    bytes_ += text;
    return *this;
  }

  // What a local header and a directory entry share, up to the name's length.
  ZipRecord& details(const ZipMember& member) {
    constexpr std::uint16_t kUtf8Name = 0x800;
    constexpr std::uint16_t kFirstOfJanuary1980 = 0x21;
    u16(kZip64Version).u16(kUtf8Name).u16(member.method).u16(0).u16(kFirstOfJanuary1980);
    return u32(member.crc).u32(kInZip64).u32(kInZip64).u16(member.name.size());
  }

  [[nodiscard]] std::span<const std::byte> bytes() const { return as_bytes(bytes_); }

 private:
  ZipRecord& number(std::size_t value, int bytes) {
    for (int i = 0; i < bytes; ++i) bytes_ += static_cast<char>(value >> (8 * i));
    return *this;
  }

  std::string bytes_;
};

constexpr std::size_t kLocalHeaderBytes = 30;
constexpr std::size_t kLocalExtras = 20 + 4;  // the zip64 sizes, and a field of padding

}  // namespace

void ZipWriter::begin_member(std::string name, std::size_t head_bytes) {
  header_offsets_.push_back(end_);
  const std::size_t offset = round_up(end_ + kLocalHeaderBytes + name.size() + kLocalExtras, 64);
  members_.push_back({.name = std::move(name), .offset = offset});
  end_ = offset + head_bytes;
}

void ZipWriter::write(std::span<const std::byte> bytes) {
  file_.write_at(end_, bytes);
  end_ += bytes.size();
  members_.back().crc = crc_of(bytes, members_.back().crc);
}

void ZipWriter::end_member(std::span<const std::byte> head) {
  constexpr std::uint16_t kPaddingField = 0xd935;
  ZipMember& member = members_.back();
  member.size = end_ - member.offset;
  member.crc = static_cast<std::uint32_t>(
      crc32_combine(crc_of(head), member.crc, static_cast<z_off_t>(member.size - head.size())));
  file_.write_at(member.offset, head);

  const std::size_t start = header_offsets_.back();
  const std::size_t extras = member.offset - start - kLocalHeaderBytes - member.name.size();
  ZipRecord header("PK\3\4");
  header.details(member).u16(extras).text(member.name);
  header.u16(1).u16(16).u64(member.size).u64(member.size);
  header.u16(kPaddingField).u16(extras - kLocalExtras);
  file_.write_at(start, header.bytes());
}

void ZipWriter::finish() {
  ZipRecord tail("");
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const ZipMember& member = members_[i];
    tail.text("PK\1\2").u16(kZip64Version).details(member).u16(28).u16(0).u16(0).u16(0).u32(0);
    tail.u32(kInZip64).text(member.name);
    tail.u16(1).u16(24).u64(member.size).u64(member.size).u64(header_offsets_[i]);
  }
  const std::size_t directory_bytes = tail.bytes().size();
  const std::size_t count = members_.size();
  tail.text("PK\6\6").u64(44).u16(kZip64Version).u16(kZip64Version).u32(0).u32(0);
  tail.u64(count).u64(count).u64(directory_bytes).u64(end_);
  tail.text("PK\6\7").u32(0).u64(end_ + directory_bytes).u32(1);
  tail.text("PK\5\6").u16(0).u16(0).u16(count).u16(count).u32(directory_bytes).u32(kInZip64).u16(0);
  file_.write_at(end_, tail.bytes());
}

}  // namespace stoker
