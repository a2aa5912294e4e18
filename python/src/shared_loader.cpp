#include "shared_loader.hpp"

#include <future>
#include <utility>

#include "errors.hpp"

namespace stoker::python {
namespace {

using namespace std::chrono_literals;

std::atomic<int> loaders_ending = 0;

// On a thread of its own, since it waits for calls of the user's code, which may never return.
std::future<void> end(std::unique_ptr<Loader> loader) {
  std::packaged_task<void()> task([loader = std::move(loader)]() mutable {
    loader.reset();
    --loaders_ending;
  });
  std::future<void> ended = task.get_future();
  ++loaders_ending;
  std::thread(std::move(task)).detach();
  return ended;
}

// Under the GIL.
std::vector<std::weak_ptr<SharedLoader>>& all_loaders() {
  static std::vector<std::weak_ptr<SharedLoader>> all;
  return all;
}

bool stems_from_interrupt(const Error& error) try {
  std::rethrow_if_nested(error);
  return false;
} catch (const Interrupted&) {
  return true;
} catch (...) {
  return false;
}

}  // namespace

std::shared_ptr<SharedLoader> SharedLoader::make(const Dataset& data,
                                                 const LoaderOptions& options) {
  std::shared_ptr<SharedLoader> made;
  try {
    without_gil([&] { made = std::make_shared<SharedLoader>(data, options); });
  } catch (...) {
    dispose_of(std::move(made));  // an interrupt may come with workers running
    throw;
  }
  std::erase_if(all_loaders(), [](const auto& each) { return each.expired(); });
  all_loaders().push_back(made);
  return made;
}

SharedLoader::SharedLoader(const Dataset& data, const LoaderOptions& options)
    : loader_(std::make_unique<Loader>(data, options)),
      fields_(loader_->fields()),
      has_size_(data.has_size()),
      stream_(options.stream) {}

SharedLoader::~SharedLoader() {
  if (loader_ && !is_inherited_) end(std::move(loader_)).wait_for(kPatience);
}

void SharedLoader::use(const std::function<void(Loader&)>& work) {
  if (is_inherited_) return work(*loader_);  // it refuses at once
  if (user_ == std::this_thread::get_id()) {
    throw OptionError(
        "a loader cannot be used by a function that it is calling. Use it afterwards.");
  }
  const auto attempt = [&] {
    std::unique_lock lock(mutex_, std::try_to_lock);
    if (is_stopping_) throw PythonIsExiting();
    if (!lock && !lock.try_lock_for(kBetweenSignalChecks)) return false;
    if (!loader_) throw PythonIsExiting();
    user_ = std::this_thread::get_id();
    const auto leave = [](SharedLoader* self) { self->user_ = std::thread::id(); };
    const std::unique_ptr<SharedLoader, decltype(leave)> in_use(this, leave);
    work(*loader_);
    return true;
  };
  while (!without_gil(attempt)) check_signals();
}

// A stream's position is known only once it has gone on, so there the wait comes first. After a
// wait of any length, signals are handled before the batch is taken, or Ctrl-C would lose it.
SharedLoader::Found SharedLoader::try_next(Loader& loader, std::optional<std::int64_t> epoch,
                                           Clock::time_point take_by,
                                           std::shared_ptr<Delivered>& out) const {
  const auto is_over = [&] { return epoch && loader.position().epoch != *epoch; };
  if (has_size_ && is_over()) return Found::end_of_epoch;
  if (!loader.wait_for(kBetweenSignalChecks) || is_interrupted()) return Found::nothing_yet;
  if (Clock::now() > take_by) return Found::ready;
  if (!has_size_ && is_over()) return Found::end_of_epoch;
  out = std::make_shared<Delivered>(Delivered{loader.next(), stream_});
  return Found::batch;
}

// The loader is free between waits, so that a signal's handler can save its state.
nb::object SharedLoader::next(std::optional<std::int64_t> epoch) {
  latest_.reset();
  std::shared_ptr<Delivered> delivered;
  Found found = Found::nothing_yet;
  Clock::time_point take_by;
  const auto step = [&](Loader& loader) { found = try_next(loader, epoch, take_by, delivered); };
  for (bool may_retry = true; found < Found::batch;) {
    take_by = found == Found::ready ? Clock::time_point::max() : Clock::now() + 200us;
    try {
      use(std::ref(step));
    } catch (const Error& error) {
      // An earlier interrupt spoiled this batch. Asking again has it read again.
      if (!stems_from_interrupt(error) || !std::exchange(may_retry, false)) throw;
    }
    if (found < Found::batch) check_signals();
  }
  if (found == Found::end_of_epoch) return nb::none();
  latest_ = delivered;
  return tensors_of(delivered, fields_);
}

void SharedLoader::stop_all() {
  const bool is_stuck = !close_to_other_threads();
  for (const auto& each : std::exchange(all_loaders(), {})) {
    std::shared_ptr<SharedLoader> shared = each.lock();
    if (!shared || shared->is_inherited_) continue;
    shared->is_stopping_ = true;
    without_gil([&] {
      const std::unique_lock lock(shared->mutex_, kPatience);
      if (lock) end(std::move(shared->loader_));
    });
    dispose_of(std::move(shared));
  }
  if (!is_stuck) await_none(loaders_ending, 5 * kPatience);
}

void SharedLoader::after_fork() {
  forget_other_threads();
  loaders_ending = 0;
  for (const auto& each : all_loaders()) {
    if (const auto shared = each.lock()) shared->is_inherited_ = true;
  }
}

}  // namespace stoker::python
