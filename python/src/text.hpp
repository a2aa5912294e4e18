#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "interpreter.hpp"

// Names from files need not be UTF-8. They make the round trip as Python's own file names do.
namespace stoker::python {

inline nb::str to_str(std::string_view text) {
  PyObject* const made = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (made == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(made);
}

inline std::string from_str(const nb::str& text) {
  const auto bytes = nb::cast<nb::bytes>(text.attr("encode")("utf-8", "surrogateescape"));
  return {bytes.c_str(), bytes.size()};
}

/// Of strings, or of lists of them.
template <class Text>
nb::list to_list(const std::vector<Text>& texts) {
  nb::list list;
  for (const Text& text : texts) {
    if constexpr (std::is_same_v<Text, std::string>) {
      list.append(to_str(text));
    } else {
      list.append(to_list(text));
    }
  }
  return list;
}

}  // namespace stoker::python
