#include "io/tar_archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <memory>
#include <new>

#include "core/messages.hpp"

namespace stoker {

void for_each_tar_member(std::span<const std::byte> tar, const std::string& name,
                         const std::function<void(const TarMember&)>& use) {
  constexpr std::size_t kLongestMemberName = 4096;
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  const auto refuse = [&](const char* fault) {
    return data_error("the tar archive {} is damaged or truncated: {}. Copy it again.", name,
                      in_quotes(fault != nullptr ? fault : "unreadable", 200));
  };
  archive_read_support_format_tar(reader.get());
  if (archive_read_open_memory(reader.get(), tar.data(), tar.size()) != ARCHIVE_OK) {
    throw refuse(archive_error_string(reader.get()));
  }
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    // A warning is for a name that the locale cannot spell, which still has its bytes.
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
      throw refuse(archive_error_string(reader.get()));
    }
    if (archive_entry_filetype(entry) == AE_IFDIR) continue;
    const char* const path = archive_entry_pathname(entry);
    TarMember member{path != nullptr ? path : "",
                     archive_entry_filetype(entry) == AE_IFREG &&
                         archive_entry_hardlink(entry) == nullptr &&
                         archive_entry_sparse_count(entry) == 0,
                     {}};
    if (member.name.size() > kLongestMemberName) throw refuse("a name has over 4096 bytes");
    const auto offset = static_cast<std::size_t>(archive_filter_bytes(reader.get(), 0));
    const auto size = static_cast<std::size_t>(member.is_plain ? archive_entry_size(entry) : 0);
    if (offset > tar.size() || size > tar.size() - offset) throw refuse("it ends within a member");
    member.bytes = tar.subspan(offset, size);
    use(member);
  }
}

}  // namespace stoker
