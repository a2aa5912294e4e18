#include "io/pending_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>

#include "core/messages.hpp"
#include "io/file.hpp"

namespace stoker {
namespace {

namespace fs = std::filesystem;

bool holds_only_lmdb_files(const fs::path& folder) {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const fs::path name = entry.path().filename();
    if (name != "data.mdb" && name != "lock.mdb") return false;
  }
  return !error;
}

int rename_with(const fs::path& from, const fs::path& to, unsigned flags) {
  return renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags) == 0 ? 0 : errno;
}

// For file systems, such as NFS, that cannot exchange two names. The old output ends up at `from`.
int replace_in_steps(const fs::path& from, const fs::path& to) {
  const fs::path aside = from.native() + "-old";
  if (const int error = rename_with(to, aside, 0)) return error;
  const int error = rename_with(from, to, 0);
  rename_with(aside, error != 0 ? to : from, 0);
  return error;
}

}  // namespace

fs::path real_destination(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error || path.empty()) {
    throw_system_error("create", quoted_path(path), error ? error.value() : ENOENT);
  }
  return real.has_filename() ? real : real.parent_path();
}

PendingOutput::PendingOutput(const fs::path& destination, bool overwrite)
    : name_(quoted_path(destination)), overwrite_(overwrite) {
  if (destination == "-" || destination.extension() == ".gz") {
    throw option_error(
        "cannot write {}: Stoker neither writes to standard output nor compresses. Name a plain "
        "file.",
        name_);
  }
  destination_ = real_destination(destination);
  require_replaceable();
  // The process ID lets a program that is interrupted tell its own from those of others.
  temporary_ = destination_.parent_path() /
               formatted("{}.partial-{}-{}", destination_.filename().native().substr(0, 200),
                         getpid(), std::random_device()());
}

PendingOutput::~PendingOutput() {
  std::error_code ignored;
  fs::remove_all(temporary_, ignored);
}

void PendingOutput::require_replaceable() const {
  std::error_code ignored;
  const fs::file_status status = fs::status(destination_, ignored);
  if (!fs::exists(status)) return;
  if (!overwrite_) {
    throw data_error("{} exists already. Choose another name, or set {}.", name_,
                     Option("overwrite"));
  }
  if (!fs::is_regular_file(status) &&
      !(fs::is_directory(status) && holds_only_lmdb_files(destination_))) {
    throw data_error(
        "{} is neither a file nor a folder that holds only an LMDB, so it is not replaced. Choose "
        "another name.",
        name_);
  }
}

void PendingOutput::publish() {
  // Private data stays private.
  std::error_code ignored;
  if (const fs::file_status old = fs::status(destination_, ignored);
      old.type() == fs::status(temporary_, ignored).type()) {
    fs::permissions(temporary_, old.permissions(), ignored);
  }

  int error = rename_with(temporary_, destination_, RENAME_NOREPLACE);
  if (error != 0) {
    require_replaceable();
    error = rename_with(temporary_, destination_, 0);
  }
  if (error == ENOTEMPTY || error == EEXIST || error == EISDIR || error == ENOTDIR) {
    error = rename_with(temporary_, destination_, RENAME_EXCHANGE);
    if (error == EINVAL || error == ENOSYS) error = replace_in_steps(temporary_, destination_);
  }
  if (error != 0) throw_system_error("create", name_, error);

  // Makes the new name durable. Some file systems cannot, which loses nothing that was there.
  const int folder = ::open(destination_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

}  // namespace stoker
