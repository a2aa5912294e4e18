#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "stoker/loader.hpp"
#include "tensor.hpp"

namespace stoker::python {

/// A Loader that any of Python's threads may call, and that Ctrl-C interrupts.
/// Threading: every member but the destructor needs the GIL, and lets go of it to wait.
class SharedLoader {
 public:
  static std::shared_ptr<SharedLoader> make(const Dataset& data, const LoaderOptions& options);
  SharedLoader(const Dataset& data, const LoaderOptions& options);
  /// Waits a moment for the workers. One that is stuck is left to end later.
  ~SharedLoader();
  SharedLoader(const SharedLoader&) = delete;
  SharedLoader& operator=(const SharedLoader&) = delete;

  /// Calls `work` without the GIL, once no other thread is using the loader.
  void use(const std::function<void(Loader&)>& work);

  /// The tensors of the next batch, or None if `epoch` is given and that is over.
  nb::object next(std::optional<std::int64_t> epoch);

  /// Null once the next is asked for.
  [[nodiscard]] const Delivered* latest() const { return latest_.get(); }
  [[nodiscard]] const std::vector<std::string>& fields() const { return fields_; }

  /// Stops all workers while there is still a Python for them to leave.
  static void stop_all();
  static void after_fork();

 private:
  static constexpr std::chrono::milliseconds kBetweenSignalChecks{50};

  using Clock = std::chrono::steady_clock;
  enum class Found { nothing_yet, ready, batch, end_of_epoch };

  Found try_next(Loader& loader, std::optional<std::int64_t> epoch, Clock::time_point take_by,
                 std::shared_ptr<Delivered>& out) const;

  std::unique_ptr<Loader> loader_;  // null after `stop_all`
  std::vector<std::string> fields_;
  bool has_size_;
  StreamView stream_;
  std::shared_ptr<Delivered> latest_;

  std::timed_mutex mutex_;
  std::atomic<std::thread::id> user_;
  bool is_inherited_ = false;  // through a fork, which may have left the mutex taken
  std::atomic<bool> is_stopping_ = false;
};

}  // namespace stoker::python
