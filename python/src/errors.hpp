#pragma once

#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

#include "interpreter.hpp"
#include "stoker/error.hpp"

// Exceptions, from Python into Stoker and back. All functions need the GIL.
namespace stoker::python {

/// Arrives as SystemExit, which ends a daemon thread quietly.
struct PythonIsExiting : std::runtime_error {
  PythonIsExiting() : std::runtime_error("Stoker has stopped, since Python is exiting.") {}
};

/// What Stoker should see of a Python exception. It may end on any thread.
std::exception_ptr from_python(const nb::python_error& error);

/// As one of the classes of `stoker._errors`.
nb::object to_python(const Error& error);

/// From now on, what leaves a bound function is raised as a Python exception.
void translate_exceptions();

/// An option as Python code sets it. Needs no GIL.
std::string spelling(std::string_view option);

}  // namespace stoker::python
