#pragma once

#include "core/messages.hpp"

// Phrases that several formats use.
namespace stoker {

/// A line of a source's description, for something that was guessed and that `option` would settle.
template <class... Values>
std::string guess_line(Option option, FormatFor<Values...> what, const Values&... values) {
  return formatted("\n  guessed {} (option {})", formatted(what, values...), option);
}

/// As `list_of`, for names from a file.
inline std::string quoted_list(std::vector<std::string> names) {
  for (std::string& name : names) name = in_quotes(name);
  return list_of(names);
}

}  // namespace stoker
