#pragma once

#include <nanobind/nanobind.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>

// How Stoker's threads and the interpreter share the GIL, and what becomes of both at exit.
// A worker may wait for the GIL, so nothing that waits for a worker may hold it.
namespace stoker::python {

namespace nb = nanobind;

/// A reference that may end on any thread and under any lock. The object is let go of later, when
/// Python next calls Stoker or drops one of its objects.
using Reference = std::shared_ptr<PyObject>;
Reference refer_to(nb::handle object);

/// In place of a call to Python, on a thread whose job a KeyboardInterrupt is ending.
struct Interrupted : std::runtime_error {
  Interrupted()
      : std::runtime_error(
            "an interrupt came inside a function of the stream, which cannot go on. Start a new "
            "loop.") {}
};
[[nodiscard]] bool is_interrupted();

void run_without_gil(const std::function<void()>& work);

/// Lets other threads run meanwhile. If a function of the user's that `work` calls on this thread
/// is interrupted, that is raised, whatever Stoker has made of it.
template <class Work>
auto without_gil(const Work& work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    run_without_gil(std::ref(work));
  } else {
    std::optional<decltype(work())> result;
    without_gil([&] { result.emplace(work()); });
    return std::move(*result);
  }
}

/// On any thread that does not hold the GIL. Python's exceptions leave as from `from_python`.
void with_gil(const std::function<void()>& work);

/// Inside `with_gil`, the only safe way to run Python code.
nb::object call(const Reference& function, const nb::tuple& arguments = nb::tuple());

/// Runs Python's signal handlers, and throws what they raise.
void check_signals();

/// Destroys `owner` without the GIL: now, unless this thread may be one that it would wait for.
void dispose_of(std::shared_ptr<void> owner) noexcept;

/// How long to wait for a user's function that may be stuck.
inline constexpr std::chrono::seconds kPatience(2);

/// Waits without the GIL until `count` is 0, and returns whether it is.
bool await_none(const std::atomic<int>& count, std::chrono::milliseconds most);

/// From now on only this thread may call Python. Returns whether all other calls have ended.
bool close_to_other_threads();

/// Call this in the child of a fork.
void forget_other_threads();

}  // namespace stoker::python
