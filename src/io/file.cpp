#include "io/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "core/fault.hpp"
#include "core/messages.hpp"

namespace stoker {
namespace {

const char* remedy_for(int code) {
  if (code == ENOENT || code == ENOTDIR) return " Check the path.";
  if (code == EISDIR) return " Name a file in it.";
  if (code == EACCES || code == EPERM || code == EROFS) return " Check the permissions.";
  if (code == ENOSPC || code == EDQUOT || code == EFBIG) return " Make room, or write elsewhere.";
  if (code == ENOMEM) return " Raise the memory limit, or use a smaller file.";
  if (code == EMFILE) return " Raise the limit with `ulimit -n`.";
  return "";
}

struct stat status_of(const File& file) {
  struct stat status {};
  if (fstat(file.descriptor(), &status) != 0) throw_system_error("examine", file.name(), errno);
  return status;
}

}  // namespace

void throw_system_error(std::string_view verb, std::string_view name, int code) {
  throw StorageError(formatted("cannot {} {}: {}.{}", verb, name,
                               std::generic_category().message(code), remedy_for(code)));
}

std::optional<FileVersion> version_of(int descriptor, const std::filesystem::path& path) {
  struct stat status {};
  // This is asked for every batch, and glibc's fstat goes the long way, by an empty path.
  const auto failed =
      descriptor >= 0 ? syscall(SYS_fstat, descriptor, &status) : stat(path.c_str(), &status);
  if (failed != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  const auto modified =
      static_cast<std::uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000 + status.st_mtim.tv_nsec;
  return FileVersion{status.st_dev, status.st_ino, status.st_size,
                     static_cast<std::int64_t>(modified)};
}

void refuse_changed(std::string_view name) {
  throw StorageError(formatted(
      "{} has changed since it was opened, so its rows may be wrong. Open it again once it is "
      "complete. To replace a file that is in use, write under another name and rename that.",
      name));
}

File File::open(const std::filesystem::path& path) {
  const bool standard = path == "-";
  std::string name = standard ? "standard input" : quoted_path(path);
  const int descriptor = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_system_error("open", name, errno);
  File file(descriptor, std::move(name));
  // Standard input may be a file of which a part has been read.
  if (standard) return file;
  std::error_code ignored;
  file.path_ = std::filesystem::absolute(path, ignored);
  file.version_ = version_of(descriptor);
  return file;
}

File File::create(const std::filesystem::path& path, std::string name) {
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) throw_system_error("create", name, errno);
  return {descriptor, std::move(name)};
}

File File::create_nameless(const std::filesystem::path& folder) {
  std::string name = formatted("a temporary file in {}", quoted_path(folder));
  std::string path = folder / "stoker-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw_system_error("create", name, errno);
  unlink(path.c_str());
  return {descriptor, std::move(name)};
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::size_t File::size() const { return status_of(*this).st_size; }

std::size_t File::read(std::span<std::byte> buffer) {
  while (true) {
    if (!version_ && (deadline || stop_.stop_possible())) wait_for_input();
    const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
    require(count >= 0 || errno == EINTR, "read");
    if (version_ && version_of(descriptor_) != version_) refuse_changed(name_);
    if (count >= 0) return count;
  }
}

void File::wait_for_input() const {
  std::array<pollfd, 2> events = {{{descriptor_, POLLIN, 0}, {-1, POLLIN, 0}}};
  const auto now = std::chrono::steady_clock::now();
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(std::max(deadline.value_or(now), now) - now);
  if (poll(events.data(), 1, static_cast<int>(left.count())) > 0) return;
  if (deadline) throw Late();
  const File alarm(eventfd(0, EFD_CLOEXEC), {});
  require(alarm.descriptor_ >= 0, "read");
  const std::stop_callback ring(stop_, [&] { eventfd_write(alarm.descriptor_, 1); });
  events[1].fd = alarm.descriptor_;
  while (poll(events.data(), events.size(), -1) < 0) require(errno == EINTR, "read");
  if (stop_.stop_requested()) throw_system_error("read", name_, ECANCELED);
}

void File::read_exactly(std::span<std::byte> buffer) {
  while (!buffer.empty()) {
    const std::size_t count = read(buffer);
    if (count == 0) refuse_changed(name_);
    buffer = buffer.subspan(count);
  }
}

void File::write(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    require(count >= 0 || errno == EINTR, "write");
    if (count > 0) bytes = bytes.subspan(count);
  }
}

void File::seek(std::int64_t offset) const {
  require(lseek(descriptor_, offset, SEEK_SET) >= 0, "rewind");
}
void File::truncate(std::int64_t size) const {
  require(ftruncate(descriptor_, size) == 0, "write");
}
void File::sync() const { require(fsync(descriptor_) == 0, "write"); }

void File::require(bool succeeded, std::string_view verb) const {
  if (!succeeded) throw_system_error(verb, name_, errno);
}

}  // namespace stoker
