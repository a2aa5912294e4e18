#include "interpreter.hpp"

#include <unistd.h>

#include <thread>
#include <utility>

#include "errors.hpp"

namespace stoker::python {
namespace {

// A list with no lock, which a fork could leave taken.
struct Released {
  PyObject* object;
  std::shared_ptr<void> owner;
  Released* earlier = nullptr;
};
std::atomic<Released*> latest_released = nullptr;

std::atomic<bool> closed = false;
std::atomic<int> visitors = 0;  // calls of `with_gil` that have yet to end

struct Thread {
  int visits = 0;  // its part of `visitors`
  int jobs = 0;    // calls of `without_gil` that have yet to end
  bool has_closed = false;
  std::exception_ptr interrupt;
};
thread_local Thread thread;

// During its exit, Python before 3.14 ends any other thread that wants the GIL by unwinding it.
// That would abort the process in the first frame of ours, so the thread stays here instead.
template <class Step>
auto or_for_ever(const Step& step) noexcept try {
  return step();
} catch (...) {
  while (true) pause();
}

class Visit {
 public:
  Visit() {
    ++visitors;
    ++thread.visits;
  }
  ~Visit() {
    --thread.visits;
    --visitors;
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

  [[nodiscard]] static bool is_welcome() { return !closed || thread.has_closed; }
};

class Gil {
 public:
  Gil() : state_(or_for_ever(PyGILState_Ensure)) {}
  ~Gil() { PyGILState_Release(state_); }
  Gil(const Gil&) = delete;
  Gil& operator=(const Gil&) = delete;

 private:
  PyGILState_STATE state_;
};

// Keeps a worker known to Python between calls. That is faster, and `threading.local` works.
class WorkerState {
 public:
  WorkerState() {
    or_for_ever(PyGILState_Ensure);
    state_ = PyEval_SaveThread();
  }
  ~WorkerState() {
    const Visit visit;
    if (!Visit::is_welcome()) return;
    or_for_ever([&] {
      PyEval_RestoreThread(state_);
      PyGILState_Release(PyGILState_UNLOCKED);
    });
  }
  WorkerState(const WorkerState&) = delete;
  WorkerState& operator=(const WorkerState&) = delete;

 private:
  PyThreadState* state_;
};

void release_later(PyObject* object, std::shared_ptr<void> owner) noexcept {
  auto* const added = new (std::nothrow) Released{object, std::move(owner), latest_released};
  while (added != nullptr && !latest_released.compare_exchange_weak(added->earlier, added)) {
  }
}

template <class Work>
void outside_gil(const Work& work) noexcept {
  PyThreadState* const state = PyEval_SaveThread();
  work();
  or_for_ever([&] { PyEval_RestoreThread(state); });
}

// The garbage collector may run on a loader's own worker, which cannot wait for itself.
void release_now() noexcept {
  while (thread.visits == 0 && latest_released.load(std::memory_order_relaxed) != nullptr) {
    for (Released* next = latest_released.exchange(nullptr); next != nullptr;) {
      const std::unique_ptr<Released> released(next);
      next = released->earlier;
      if (released->owner) outside_gil([&] { released->owner.reset(); });
      or_for_ever([&] { Py_DecRef(released->object); });
    }
  }
}

}  // namespace

Reference refer_to(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* old) { release_later(old, nullptr); }};
}

void dispose_of(std::shared_ptr<void> owner) noexcept {
  release_later(nullptr, std::move(owner));
  release_now();
}

bool is_interrupted() { return thread.interrupt != nullptr; }

void run_without_gil(const std::function<void()>& work) {
  std::exception_ptr error;
  ++thread.jobs;
  outside_gil([&] {
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
  });
  --thread.jobs;
  if (thread.interrupt) error = std::exchange(thread.interrupt, nullptr);
  release_now();
  if (error) std::rethrow_exception(error);
}

void with_gil(const std::function<void()>& work) {
  if (thread.interrupt) throw Interrupted();
  const Visit visit;
  if (!Visit::is_welcome()) throw PythonIsExiting();
  if (PyGILState_GetThisThreadState() == nullptr) {
    thread_local const WorkerState worker_state;
  }
  const Gil gil;
  try {
    work();
  } catch (const nb::python_error& error) {
    if (error.matches(PyExc_Exception) || thread.jobs == 0) {
      std::rethrow_exception(from_python(error));
    }
    thread.interrupt = from_python(error);
    throw Interrupted();
  }
}

nb::object call(const Reference& function, const nb::tuple& arguments) {
  PyObject* const result =
      or_for_ever([&] { return PyObject_CallObject(function.get(), arguments.ptr()); });
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

bool await_none(const std::atomic<int>& count, std::chrono::milliseconds most) {
  const auto deadline = std::chrono::steady_clock::now() + most;
  outside_gil([&] {
    while (count > 0 && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
  return count == 0;
}

bool close_to_other_threads() {
  thread.has_closed = true;
  closed = true;
  return await_none(visitors, kPatience);
}

void forget_other_threads() { visitors = thread.visits; }

}  // namespace stoker::python
