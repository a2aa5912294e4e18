#include "values.hpp"

#include <algorithm>

#include "errors.hpp"
#include "text.hpp"

namespace stoker::python {
namespace {

using Names = std::span<const std::string_view>;

nb::object imported(const char* module, const char* name) {
  return nb::module_::import_(module).attr(name);
}

bool is_bool(nb::handle value) {
  return nb::isinstance<nb::bool_>(value) || nb::isinstance(value, imported("numpy", "bool_"));
}

bool is_text(nb::handle value) {
  return nb::isinstance<nb::str>(value) || nb::isinstance<nb::bytes>(value);
}

}  // namespace

std::string Given::complaint(std::string_view wanted) const {
  const auto shown = nb::cast<nb::str>(imported("reprlib", "repr")(value));
  return spelling(option) + " is " + from_str(shown) + ". Give " + std::string(wanted) + ".";
}

void Given::refuse_type(std::string_view wanted) const {
  throw nb::type_error(complaint(wanted).c_str());
}

Buffer::Buffer(nb::handle array) {
  if (PyObject_GetBuffer(array.ptr(), &view_, PyBUF_C_CONTIGUOUS) != 0) throw nb::python_error();
}

Names names_of(DType) {
  static constexpr std::string_view kNames[] = {"uint8",   "int8",     "uint16",  "int16",
                                                "uint32",  "int32",    "uint64",  "int64",
                                                "float16", "bfloat16", "float32", "float64"};
  return kNames;
}
Names names_of(FileAccess) {
  static constexpr std::string_view kNames[] = {"none", "cached", "read_ahead", "rows_only",
                                                "stream"};
  return kNames;
}
Names names_of(Filter) {
  static constexpr std::string_view kNames[] = {"bilinear", "bicubic", "nearest"};
  return kNames;
}
Names names_of(LastBatch) {
  static constexpr std::string_view kNames[] = {"keep", "drop", "pad"};
  return kNames;
}
Names names_of(Layout) {
  static constexpr std::string_view kNames[] = {"chw", "hwc"};
  return kNames;
}
Names names_of(OnBadRow) {
  static constexpr std::string_view kNames[] = {"fail", "replace"};
  return kNames;
}
Names names_of(Order) {
  static constexpr std::string_view kNames[] = {"shuffle", "sequential", "random", "blocks"};
  return kNames;
}
Names names_of(Pixels) {
  static constexpr std::string_view kNames[] = {"rgb", "grey", "stored"};
  return kNames;
}
Names names_of(Placement) {
  static constexpr std::string_view kNames[] = {"automatic", "streamed", "resident"};
  return kNames;
}
Names names_of(Stage) {
  static constexpr std::string_view kNames[] = {"caller", "reading", "copying"};
  return kNames;
}

std::size_t place_among(const Given& given, Names names) {
  const std::string text = from_str(nb::str(given.value));
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return found - names.begin();
  std::string choices;
  for (const std::string_view name : names) {
    choices += choices.empty() ? "'" : name == names.back() ? " or '" : ", '";
    choices += std::string(name) + "'";
  }
  throw OptionError(given.complaint(choices));
}

nb::int_ whole_number(const Given& given) {
  PyObject* const number = is_bool(given.value) ? nullptr : PyNumber_Index(given.value.ptr());
  if (number != nullptr) return nb::steal<nb::int_>(number);
  PyErr_Clear();
  given.refuse_type("a whole number");
}

nb::list items_of(const Given& given) {
  if (PyAnySet_Check(given.value.ptr()) ||
      nb::isinstance(given.value, imported("collections.abc", "Mapping"))) {
    given.refuse_type("a list, since the order matters");
  }
  if (!is_text(given.value) && nb::isinstance<nb::iterable>(given.value)) {
    return nb::list(given.value);
  }
  return nb::list(nb::make_tuple(given.value));
}

void read(const Given& given, bool& out) {
  if (!is_bool(given.value)) given.refuse_type("True or False");
  out = static_cast<bool>(nb::bool_(given.value));
}

void read(const Given& given, char& out) {
  const auto text = read_as<std::string>(given.value, given.option);
  if (text.size() != 1) throw OptionError(given.complaint("one ASCII character"));
  out = text[0];
}

void read(const Given& given, double& out) {
  if (is_text(given.value) || !nb::try_cast(given.value, out)) given.refuse_type("a number");
}

void read(const Given& given, std::string& out) {
  if (!nb::isinstance<nb::str>(given.value)) given.refuse_type("a string");
  out = from_str(nb::borrow<nb::str>(given.value));
}

void read(const Given& given, std::filesystem::path& out) {
  if (!is_text(given.value) && !nb::hasattr(given.value, "__fspath__")) given.refuse_type("a path");
  const auto name = nb::cast<nb::bytes>(imported("os", "fsencode")(given.value));
  out = std::string(name.c_str(), name.size());
  if (out.native().find('\0') != std::string::npos) {
    throw OptionError(given.complaint("a path without a null character"));
  }
}

// Through NumPy, since weights may be many millions.
void read(const Given& given, std::vector<double>& out) {
  const nb::object array = imported("numpy", "asarray")(given.value);
  const auto kind = read_as<char>(array.attr("dtype").attr("kind"), given.option);
  if (std::string_view("biuf").find(kind) == std::string_view::npos) given.refuse_type("numbers");
  out = Buffer(imported("numpy", "require")(array, "float64", nb::make_tuple("C", "A")))
            .copy<double>();
}

void read(const Given& given, std::array<double, 2>& out) {
  const auto all = read_as<std::vector<double>>(given.value, given.option);
  if (all.size() != 2) throw OptionError(given.complaint("two numbers, the least first"));
  out = {all[0], all[1]};
}

void read(const Given& given, std::vector<Column>& out) {
  for (const nb::handle item : items_of(given)) {
    if (nb::isinstance<nb::str>(item)) {
      out.emplace_back(read_as<std::string>(item, given.option));
    } else if (!is_bool(item) && nb::hasattr(item, "__index__")) {
      out.emplace_back(read_as<std::int64_t>(item, given.option));
    } else {
      given.refuse_type("the names or numbers of columns");
    }
  }
}

// Stoker's own names, or those of NumPy, PyTorch and JAX, or their types.
void read(const Given& given, DType& out) {
  const nb::object named = nb::getattr(given.value, "__name__", given.value);
  const nb::object name = nb::str(named).attr("removeprefix")("torch.");
  if (name.equal(nb::str("u8")) || name.equal(nb::str("i8"))) {
    throw OptionError(given.complaint(
        "'uint8', 'int8', 'uint64' or 'int64', since NumPy counts bytes and Stoker bits"));
  }
  for (int index = 0; index <= static_cast<int>(DType::f64); ++index) {
    out = static_cast<DType>(index);
    if (name.equal(to_str(name_of(out)))) return;
  }
  out = static_cast<DType>(place_among(given.part(name), names_of(DType{})));
}

void read(const Given& given, Shape& out) {
  for (const nb::handle extent : items_of(given)) {
    out.push_back(extent.is_none() ? kVariable : read_as<std::int64_t>(extent, given.option));
  }
}

void read(const Given& given, Progress& out) {
  out = [function = refer_to(given.value)](std::int64_t done, std::int64_t total) {
    with_gil([&] {
      check_signals();
      call(function, nb::make_tuple(done, total));
    });
  };
}

Keywords::Keywords(const Given& given, const char* dataclass) {
  if (!nb::isinstance(given.value, imported("stoker", dataclass))) {
    given.refuse_type(std::string("a stoker.") + dataclass);
  }
  all_ = nb::cast<nb::dict>(given.value.attr("__dict__"));
}

}  // namespace stoker::python
