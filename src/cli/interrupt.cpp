// The handler does the work itself, since a writer that waits on a pipe would never see a flag. It
// runs on the writing thread, so nothing is created behind its back, and makes only system calls.
#include "cli/interrupt.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string>
#include <string_view>

namespace stoker::cli {
namespace {

constexpr std::array kInterrupts = {SIGINT, SIGTERM, SIGHUP};

struct PartialOutput {
  std::string folder;
  std::string prefix;  // a number follows
};

struct Writer {
  pthread_t thread;
  std::vector<PartialOutput> outputs;
};

const Writer* current_writer = nullptr;  // never freed, since a signal may come during exit

void remove_file_or_lmdb(int folder, const char* name) {
  if (unlinkat(folder, name, 0) == 0) return;
  const int inside = openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (inside < 0) return;
  unlinkat(inside, "data.mdb", 0);
  unlinkat(inside, "lock.mdb", 0);
  close(inside);
  unlinkat(folder, name, AT_REMOVEDIR);
}

void remove_partial(const PartialOutput& output) {
  const int folder = ::open(output.folder.c_str(), O_RDONLY | O_DIRECTORY);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 8192> entries;
  for (long size = 0;
       (size = syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&entries[at]);
      const std::string_view name = entry->d_name;
      // With more than a number, it is the old output, set aside for a moment.
      if (name.starts_with(output.prefix) &&
          name.find_first_not_of("0123456789", output.prefix.size()) == std::string_view::npos) {
        remove_file_or_lmdb(folder, entry->d_name);
      }
      at += entry->d_reclen;
    }
  }
  close(folder);
}

void on_interrupt(int number) {
  if (pthread_equal(pthread_self(), current_writer->thread) == 0) {
    pthread_kill(current_writer->thread, number);
    return;
  }
  for (const PartialOutput& output : current_writer->outputs) remove_partial(output);
  // A shell stops its script only if the command died of the signal.
  std::signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  _exit(128 + number);  // the first process of a container survives that
}

// As the library names it: beside the target of any link, and cut to leave room for the ending.
PartialOutput partial_output_of(const std::filesystem::path& output) {
  std::error_code ignored;
  auto real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(output, ignored), ignored);
  if (!real.has_filename()) real = real.parent_path();
  return {real.parent_path(),
          fmt::format("{}.partial-{}-", real.filename().native().substr(0, 200), getpid())};
}

}  // namespace

void clean_up_on_interrupt(const std::vector<std::filesystem::path>& outputs) {
  auto* const writer = new Writer{pthread_self(), {}};
  for (const std::filesystem::path& output : outputs) {
    if (!output.empty()) writer->outputs.push_back(partial_output_of(output));
  }
  current_writer = writer;

  struct sigaction action {};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  sigemptyset(&action.sa_mask);
  for (const int number : kInterrupts) sigaddset(&action.sa_mask, number);
  for (const int number : kInterrupts) {
    struct sigaction before {};
    sigaction(number, nullptr, &before);
    if (before.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
  }
}

}  // namespace stoker::cli
