#include "loader/fork_guard.hpp"

#include <pthread.h>

#include <atomic>
#include <new>

#include "core/messages.hpp"

namespace stoker {
namespace {

// Counting is free, where getpid would be a system call for every batch.
std::atomic<unsigned> forks_so_far = 0;

}  // namespace

ForkGuard::ForkGuard() : forks_(forks_so_far) {
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { ++forks_so_far; });
}

bool ForkGuard::in_child() const { return forks_ != forks_so_far.load(std::memory_order_relaxed); }

void ForkGuard::require_parent(std::string_view operation) const {
  if (!in_child()) return;
  throw option_error(
      "{}: the loader was made before a fork, and this is the child. Make a new one here; a "
      "Dataset may be shared, and save_state before the fork carries the position over.",
      operation);
}

void abandon(std::shared_ptr<const void> owner) noexcept {
  struct Abandoned {
    std::shared_ptr<const void> owner;
    Abandoned* earlier;
  };
  static std::atomic<Abandoned*> latest = nullptr;
  auto* added = new (std::nothrow) Abandoned{std::move(owner), nullptr};
  if (added != nullptr) added->earlier = latest.exchange(added);
}

}  // namespace stoker
