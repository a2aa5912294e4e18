#include "io/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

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
  throw data_error("cannot {} {}: {}.{}", verb, name, std::generic_category().message(code),
                   remedy_for(code));
}

File File::open(const std::filesystem::path& path) {
  const bool standard = path == "-";
  std::string name = standard ? "standard input" : quoted_path(path);
  const int descriptor = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_system_error("open", name, errno);
  return {descriptor, std::move(name)};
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

bool File::is_regular() const { return S_ISREG(status_of(*this).st_mode); }
std::size_t File::size() const { return status_of(*this).st_size; }

std::size_t File::read(std::span<std::byte> buffer) {
  while (true) {
    const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
    if (count >= 0) return count;
    if (errno != EINTR) throw_system_error("read", name_, errno);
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
