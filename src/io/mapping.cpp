#include "io/mapping.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "core/messages.hpp"

namespace stoker {
namespace {

std::shared_ptr<std::byte> own_mapping(void* start, std::size_t bytes) {
  return {static_cast<std::byte*>(start), [bytes](std::byte* memory) { munmap(memory, bytes); }};
}

// A copy of `descriptor`, unless the process is running short of them. The lowest free number
// tells.
int spare_copy(int descriptor) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0 || static_cast<rlim_t>(copy) < limit.rlim_cur / 4) return copy;
  close(copy);
  return -1;
}

class MappedFile final : public StoredFile {
 public:
  explicit MappedFile(const File& file)
      : name_(file.name()),
        path_(file.path()),
        version_(file.version()),
        size_(version_ ? version_->size : file.size()),
        page_(sysconf(_SC_PAGESIZE)) {
    void* start = mmap(nullptr, size_ + page_, PROT_READ, MAP_SHARED, file.descriptor(), 0);
    if (start == MAP_FAILED) throw_system_error("map", name_, errno);
    mapping_ = own_mapping(start, size_ + page_);
    descriptor_ = spare_copy(file.descriptor());
  }
  ~MappedFile() override {
    if (descriptor_ >= 0) close(descriptor_);
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  [[nodiscard]] std::span<const std::byte> bytes() const { return {mapping_.get(), size_}; }
  std::size_t size() const override { return size_; }

  void require_whole() const override {
    // Of the calls that give the size, this is the quickest.
    if (version_ && (descriptor_ < 0 || lseek(descriptor_, 0, SEEK_END) != version_->size)) {
      require_unchanged();
    }
  }

  // A path that leads elsewhere now, or nowhere, has left the mapped file as it was.
  void require_unchanged() const override {
    if (!version_) return;
    const std::optional<FileVersion> now = version_of(descriptor_, path_);
    const bool same_file = now && now->device == version_->device && now->inode == version_->inode;
    if ((descriptor_ >= 0 || same_file) && now != version_) refuse_changed(name_);
  }

  void fetch(std::size_t begin, std::size_t end) const override {
    // The kernel silently cuts a longer request to what the device takes at once.
    constexpr std::size_t kPiece = std::size_t{128} << 10;
    end = std::min(end, size_);
    for (begin -= begin % page_; begin < end; begin += kPiece) {
      madvise(mapping_.get() + begin, std::min(kPiece, end - begin), MADV_WILLNEED);
    }
  }

  bool is_cached(std::size_t offset) const override {
    if (!is_said_to_be_cached(offset)) return false;
    // To those who may not write the file, mincore says so of every page, also of one past its end.
    if (!is_said_to_be_cached(size_ + page_ - 1)) return true;
    char byte = 0;
    const iovec into{&byte, 1};
    return preadv2(descriptor_, &into, 1, static_cast<off_t>(offset), RWF_NOWAIT) == 1;
  }

 private:
  [[nodiscard]] bool is_said_to_be_cached(std::size_t offset) const {
    unsigned char state = 1;
    mincore(mapping_.get() + offset - offset % page_, 1, &state);
    return (state & 1) != 0;
  }

  std::string name_;
  std::filesystem::path path_;
  std::optional<FileVersion> version_;  // none for a file of our own
  std::size_t size_;
  std::size_t page_;
  std::shared_ptr<std::byte> mapping_;
  int descriptor_ = -1;
};

}  // namespace

SharedBytes map_file(const File& file) {
  const auto mapped = std::make_shared<const MappedFile>(file);
  mapped->require_unchanged();
  return {mapped->bytes(), mapped, mapped.get()};
}

std::shared_ptr<const void> keep_inode(const File& file) {
  void* start = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE, file.descriptor(), 0);
  return start != MAP_FAILED ? own_mapping(start, 1) : nullptr;
}

std::shared_ptr<std::byte> reserve_memory(std::size_t bytes, std::string_view purpose) {
  bytes = std::max<std::size_t>(bytes, 1);
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    throw_system_error(formatted("find {} of memory to unpack", readable_bytes(bytes)), purpose,
                       errno);
  }
  madvise(start, bytes, MADV_HUGEPAGE);
  return own_mapping(start, bytes);
}

}  // namespace stoker
