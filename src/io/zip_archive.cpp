#include "io/zip_archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <cerrno>
#include <clocale>
#include <new>
#include <optional>

#include "core/messages.hpp"
#include "core/text.hpp"

namespace stoker {
namespace {

// libarchive converts names to and from the charset of the thread's locale.
template <class Call>
int in_utf8_locale(const Call& call) {
  static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const previous = uselocale(utf8);
  const int status = call();
  uselocale(previous);
  return status;
}

class ZipReader final : public Input {
 public:
  ZipReader(std::span<const std::byte> zip, std::string name) : name_(std::move(name)) {
    // libarchive's checksum is wrong for a block of 4 GiB or more.
    constexpr std::size_t kZipBlockBytes = std::size_t{1} << 30;
    if (!archive_) throw std::bad_alloc();
    // The other zip reader does without the directory, and so would accept a truncated archive.
    archive_read_support_format_zip_seekable(archive_.get());
    if (archive_read_open_memory2(archive_.get(), zip.data(), zip.size(), kZipBlockBytes) != 0) {
      refuse("its directory is missing");
    }
  }

  ZipReader(std::span<const std::byte> zip, const ZipMember& member, std::string name)
      : ZipReader(zip, std::move(name)) {
    std::optional<ZipMember> found = next();
    while (found && found->offset != member.offset) found = next();
  }

  std::optional<ZipMember> next() {
    archive_entry* entry = nullptr;
    const char* name = nullptr;
    const int status = in_utf8_locale([&] {
      const int result = archive_read_next_header(archive_.get(), &entry);
      // A warning means that the header and the directory disagree, or that the name is garbled.
      if (result == ARCHIVE_OK) name = archive_entry_pathname(entry);
      return result;
    });
    if (status == ARCHIVE_EOF) return std::nullopt;
    if (name == nullptr) refuse(archive_error_string(archive_.get()));

    using enum ZipMember::Compression;
    const std::string_view format = archive_format_name(archive_.get());
    return ZipMember{.name = name,
                     .compression = archive_entry_is_encrypted(entry) != 0 ? unsupported
                                    : format.ends_with("(uncompressed)")   ? none
                                    : format.ends_with("(deflation)")      ? deflate
                                                                           : unsupported,
                     .size = static_cast<std::size_t>(archive_entry_size(entry)),
                     .offset = static_cast<std::size_t>(archive_filter_bytes(archive_.get(), 0))};
  }

  std::size_t read(std::span<std::byte> buffer) override {
    const la_ssize_t count = archive_read_data(archive_.get(), buffer.data(), buffer.size());
    if (count < 0) refuse(archive_error_string(archive_.get()));
    return count;
  }

  // Verifies the member's checksum and its `size`, without copying it.
  void verify(std::size_t size) {
    const void* block = nullptr;
    std::size_t count = 0;
    la_int64_t offset = 0;
    int status = ARCHIVE_OK;
    while ((status = archive_read_data_block(archive_.get(), &block, &count, &offset)) == 0) {
      size -= count;
    }
    if (status != ARCHIVE_EOF || size != 0) refuse(archive_error_string(archive_.get()));
  }

 private:
  [[noreturn]] void refuse(const char* fault) const {
    throw data_error("{} is damaged or truncated: {}. Copy it again.", name_,
                     in_quotes(fault != nullptr ? fault : "unreadable", 200));
  }

  std::string name_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

}  // namespace

std::vector<ZipMember> list_zip(std::span<const std::byte> zip, const std::string& name) {
  std::vector<ZipMember> members;
  if (as_text(zip).starts_with("PK\5\6")) return members;  // libarchive knows no empty archive
  ZipReader reader(zip, formatted("the zip archive {}", name));
  while (std::optional<ZipMember> member = reader.next()) members.push_back(std::move(*member));
  return members;
}

std::unique_ptr<Input> unzip(std::span<const std::byte> zip, const ZipMember& member,
                             std::string name) {
  return std::make_unique<ZipReader>(zip, member, std::move(name));
}

SharedBytes stored_member(const SharedBytes& zip, const ZipMember& member, std::string name) {
  ZipReader(zip.bytes, member, std::move(name)).verify(member.size);
  return zip.from(member.offset, member.size);
}

ZipWriter::ZipWriter(const File& file)
    : file_(file), archive_(archive_write_new(), archive_write_free) {
  if (!archive_) throw std::bad_alloc();
  require(archive_write_set_format_zip(archive_.get()) == ARCHIVE_OK &&
          archive_write_set_options(archive_.get(), "compression=store,zip64") == ARCHIVE_OK &&
          archive_write_set_bytes_per_block(archive_.get(), 0) == ARCHIVE_OK &&
          archive_write_open_fd(archive_.get(), file.descriptor()) == ARCHIVE_OK);
}

void ZipWriter::begin_member(const std::string& name, std::size_t size) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  if (!entry) throw std::bad_alloc();
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size));
  require(in_utf8_locale([&] { return archive_write_header(archive_.get(), entry.get()); }) ==
          ARCHIVE_OK);
}

void ZipWriter::write(std::span<const std::byte> bytes) {
  require(archive_write_data(archive_.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
}

void ZipWriter::finish() { require(archive_write_close(archive_.get()) == ARCHIVE_OK); }

void ZipWriter::require(bool succeeded) const {
  if (succeeded) return;
  const int code = archive_errno(archive_.get());
  throw_system_error("write", file_.name(), code > 0 ? code : EIO);
}

}  // namespace stoker
