#include "errors.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "text.hpp"

namespace stoker::python {
namespace {

// It is let go of once it has been raised. Its traceback then holds the loop's frame, and so the
// loader that keeps this, in a cycle that Python could not see.
class PythonError : public std::runtime_error {
 public:
  explicit PythonError(nb::handle raised)
      : std::runtime_error(nb::inst_name(raised).c_str()),
        value_(std::make_shared<Reference>(refer_to(raised))) {}

  /// None after the first call.
  [[nodiscard]] nb::object take() const {
    const Reference value = std::exchange(*value_, nullptr);
    return value ? nb::borrow(value.get()) : nb::none();
  }

 private:
  std::shared_ptr<Reference> value_;
};

nb::object from_errors(const char* name) {
  return nb::module_::import_("stoker._errors").attr(name);
}

template <class Kind>
bool is(const Error& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

void set_error(nb::handle exception) { PyErr_SetObject(exception.type().ptr(), exception.ptr()); }

// The user's own exception if that is what it holds, since that has the type and the traceback.
nb::object to_raise(const Error& error) try {
  std::rethrow_if_nested(error);
  return to_python(error);
} catch (const PythonError& cause) {
  return from_errors("with_origin")(cause.take(), to_str(error.what_with(spelling)));
} catch (const PythonIsExiting& cause) {
  return nb::handle(PyExc_SystemExit)(cause.what());
} catch (...) {
  return to_python(error);
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) try {
  std::rethrow_exception(thrown);
} catch (const PythonError& error) {
  set_error(from_errors("with_origin")(error.take(), nb::none()));
} catch (const PythonIsExiting& error) {
  PyErr_SetString(PyExc_SystemExit, error.what());
} catch (const Error& error) {
  const nb::object exception = to_raise(error);
  if (is<DataError>(error) && nb::isinstance(exception, from_errors("DataError"))) {
    exception.attr("_thrown") = nb::capsule(new std::exception_ptr(thrown), [](void* old) noexcept {
      delete static_cast<std::exception_ptr*>(old);
    });
  }
  set_error(exception);
}

}  // namespace

// A DataError of Stoker's own goes on as it was, since only that tells a bad row from a bad disk.
std::exception_ptr from_python(const nb::python_error& error) {
  const nb::handle value = error.value();
  if (!error.matches(from_errors("DataError"))) return std::make_exception_ptr(PythonError(value));
  if (!nb::hasattr(value, "_thrown")) {
    return std::make_exception_ptr(DataError(from_str(nb::str(value))));
  }
  return *static_cast<std::exception_ptr*>(nb::cast<nb::capsule>(value.attr("_thrown")).data());
}

nb::object to_python(const Error& error) {
  const nb::str message = to_str(error.what_with(spelling));
  if (const auto* bad = dynamic_cast<const RowError*>(&error)) {
    return from_errors("RowError")(message, bad->row());
  }
  return from_errors(is<DataError>(error)     ? "DataError"
                     : is<OptionError>(error) ? "OptionError"
                     : is<DeviceError>(error) ? "DeviceError"
                                              : "Error")(message);
}

void translate_exceptions() { nb::register_exception_translator(translate); }

std::string spelling(std::string_view option) {
  using Pair = std::pair<std::string_view, std::string_view>;
  static constexpr std::array<Pair, 9> kOthers = {{{"Dataset::resize", "Dataset.resize()"},
                                                   {"Device::best()", "device=\"best\""},
                                                   {"LastBatch::drop", "last_batch=\"drop\""},
                                                   {"Tensor::copy_to", "copy_()"},
                                                   {"memory.fraction", "memory_fraction="},
                                                   {"open_raw", "open_raw()"},
                                                   {"schema", "fields="},
                                                   {"windows", "Dataset.windows()"},
                                                   {"windows.length", "length="}}};
  const auto* const other = std::ranges::find(kOthers, option, &Pair::first);
  return other != kOthers.end() ? std::string(other->second) : std::string(option) + '=';
}

}  // namespace stoker::python
