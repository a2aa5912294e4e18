#pragma once

#include <array>
#include <concepts>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "interpreter.hpp"
#include "stoker/stoker.hpp"
#include "text.hpp"

// Python's values as Stoker's. All of it needs the GIL.
// Errors: TypeError or OptionError, which name the option and say what it takes.
namespace stoker::python {

/// What was given for an option.
struct Given {
  nb::handle value;
  std::string_view option;

  [[nodiscard]] Given part(nb::handle other) const { return {other, option}; }
  [[nodiscard]] std::string complaint(std::string_view wanted) const;
  [[noreturn]] void refuse_type(std::string_view wanted) const;
};

/// The bytes of an array that is packed in C order.
class Buffer {
 public:
  explicit Buffer(nb::handle array);
  ~Buffer() { PyBuffer_Release(&view_); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  [[nodiscard]] std::span<const std::byte> bytes() const {
    return {static_cast<const std::byte*>(view_.buf), static_cast<std::size_t>(view_.len)};
  }
  [[nodiscard]] Shape shape() const { return {view_.shape, view_.shape + view_.ndim}; }
  template <class T>
  [[nodiscard]] std::vector<T> copy() const {
    const std::span values(static_cast<const T*>(view_.buf), bytes().size() / sizeof(T));
    return {values.begin(), values.end()};
  }

 private:
  Py_buffer view_{};
};

template <class T>
nb::bytearray to_bytearray(const T& values) {
  return nb::bytearray(values.data(), values.size() * sizeof(*values.data()));
}

// The names of each enum's values, in their order.
std::span<const std::string_view> names_of(DType);
std::span<const std::string_view> names_of(FileAccess);
std::span<const std::string_view> names_of(Filter);
std::span<const std::string_view> names_of(LastBatch);
std::span<const std::string_view> names_of(Layout);
std::span<const std::string_view> names_of(OnBadRow);
std::span<const std::string_view> names_of(Order);
std::span<const std::string_view> names_of(Pixels);
std::span<const std::string_view> names_of(Placement);
std::span<const std::string_view> names_of(Stage);

template <class Enum>
nb::str to_name(Enum value) {
  return to_str(names_of(value)[static_cast<std::size_t>(value)]);
}

std::size_t place_among(const Given& given, std::span<const std::string_view> names);
nb::int_ whole_number(const Given& given);
/// The items of an iterable, or anything else alone. A string is one item.
nb::list items_of(const Given& given);

void read(const Given& given, bool& out);
void read(const Given& given, char& out);
void read(const Given& given, double& out);
void read(const Given& given, std::string& out);
void read(const Given& given, std::filesystem::path& out);
void read(const Given& given, std::vector<double>& out);
void read(const Given& given, std::array<double, 2>& out);
void read(const Given& given, std::vector<Column>& out);
void read(const Given& given, DType& out);
/// None stands for kVariable.
void read(const Given& given, Shape& out);
/// It also lets Ctrl-C through.
void read(const Given& given, Progress& out);

template <std::integral T>
void read(const Given& given, T& out) {
  if (nb::try_cast(whole_number(given), out)) return;
  throw OptionError(given.complaint("a number from " +
                                    std::to_string(std::numeric_limits<T>::min()) + " to " +
                                    std::to_string(std::numeric_limits<T>::max())));
}

template <class T>
requires std::is_enum_v<T>
void read(const Given& given, T& out) { out = static_cast<T>(place_among(given, names_of(T{}))); }

template <class T>
void read(const Given& given, std::optional<T>& out) {
  if (!given.value.is_none()) read(given, out.emplace());
}

template <class T>
void read(const Given& given, std::vector<T>& out) {
  for (const nb::handle item : items_of(given)) read(given.part(item), out.emplace_back());
}

template <class T>
[[nodiscard]] T read_as(nb::handle value, std::string_view option) {
  T out{};
  read(Given{value, option}, out);
  return out;
}

/// Arguments come as keywords, so that whatever is wrong with one, the refusal is ours and names
/// it.
template <class T>
[[nodiscard]] T option(const nb::dict& given, const char* name) {
  return read_as<T>(given[name], name);
}

/// Keyword arguments. One that is absent or None leaves Stoker's default.
class Keywords {
 public:
  explicit Keywords(nb::dict all) : all_(std::move(all)) {}
  /// The members of one of the package's dataclasses, which must be what was given.
  Keywords(const Given& given, const char* dataclass);

  template <class T>
  const Keywords& operator()(const char* name, T& out) const {
    if (const nb::object value = get(name); !value.is_none()) read(Given{value, name}, out);
    return *this;
  }
  [[nodiscard]] nb::object get(const char* name) const { return all_.get(name, nb::none()); }

 private:
  nb::dict all_;
};

}  // namespace stoker::python
