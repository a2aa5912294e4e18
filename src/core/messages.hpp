#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "stoker/error.hpp"
#include "stoker/schema.hpp"

// The pieces that messages are made of. None depends on the locale.
namespace stoker {

/// An option that a message names, by its name in C++. It stays marked in the text until an Error
/// or a description is shown, when each language spells it in its own way.
struct Option {
  explicit Option(std::string_view member) : name(member) {}
  std::string_view name;
};

std::string spell_options(std::string_view text, const OptionSpelling& spelling);
std::string in_backticks(std::string_view option);

// How Stoker's types appear. They are not fmt's formatters, which a user may define differently.
std::string printable(const Shape& shape);  // "1x28x28", or "scalar"
std::string printable(const Field& field);  // "data: u8 1x28x28"
std::string printable(Option option);
inline std::string_view printable(DType dtype) { return name_of(dtype); }

template <class Value>
decltype(auto) printable(const Value& value) {
  if constexpr (std::is_base_of_v<Error, Value>) {
    return value.what_with([](std::string_view name) { return printable(Option(name)); });
  } else {
    return value;
  }
}

template <class... Values>
using FormatFor = fmt::format_string<decltype(printable(std::declval<const Values&>()))...>;

template <class... Values>
std::string formatted(FormatFor<Values...> format, const Values&... values) {
  return fmt::format(format, printable(values)...);
}

template <class... Values>
DataError data_error(FormatFor<Values...> format, const Values&... values) {
  return DataError(formatted(format, values...));
}

template <class... Values>
OptionError option_error(FormatFor<Values...> format, const Values&... values) {
  return OptionError(formatted(format, values...));
}

/// Throws an OptionError that starts with `subject` unless `value` is in [least, most]. The message
/// gives the bound as `most_in_words`, if there are any.
void require_within(std::string_view subject, Option option, std::int64_t value, std::int64_t least,
                    std::int64_t most, std::string_view most_in_words = {});

/// The items, separated by commas. Those past the first `most` are only counted.
template <class Item>
std::string list_of(const std::vector<Item>& items, std::size_t most = 12) {
  std::string text;
  for (std::size_t i = 0; i < items.size() && i < most; ++i) {
    text += formatted("{}{}", i > 0 ? ", " : "", items[i]);
  }
  return items.size() > most ? formatted("{} and {} more", text, items.size() - most) : text;
}

/// Untrusted text, made safe to print: in quotes, with controls and bad UTF-8 escaped, cut short.
std::string in_quotes(std::string_view text, std::size_t most_bytes = 60);

/// As `in_quotes`, with room for any reasonable path.
std::string quoted_path(const std::filesystem::path& path);

/// Such as "45.3 MiB".
std::string readable_bytes(std::size_t bytes);

/// A line of a source's description, for something that was guessed and that `option` would settle.
template <class... Values>
std::string guess_line(Option option, FormatFor<Values...> what, const Values&... values) {
  return formatted("\n  guessed {} (option {})", formatted(what, values...), option);
}

inline constexpr std::string_view kDoubtStart = "\n  doubt: ";
/// A line of a source's description that Dataset::doubts lists too: the place, what may be misread
/// there, and the remedy.
template <class... Values>
std::string doubt_line(FormatFor<Values...> what, const Values&... values) {
  return formatted("{}{}", kDoubtStart, formatted(what, values...));
}

/// As `list_of`, for names from a file.
inline std::string quoted_list(std::vector<std::string> names) {
  for (std::string& name : names) name = in_quotes(name);
  return list_of(names);
}

}  // namespace stoker
