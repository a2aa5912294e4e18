#pragma once

#include <cstddef>
#include <string>

#include "stoker/schema.hpp"

namespace stoker {

enum class Fidelity {
  exact,    ///< No value may change.
  rounded,  ///< A float type may round, but not overflow. An integer type must still be exact.
};

/// Converts `count` elements, and stops at the first that `to` cannot hold with that fidelity.
/// Returns how many it converted.
std::size_t convert_elements(const std::byte* in, DType from, std::byte* out, DType to,
                             std::size_t count, Fidelity fidelity);

/// Appends the element in the shortest form that reads back exactly.
void append_element(std::string& text, const std::byte* element, DType dtype);

}  // namespace stoker
