#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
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

/// The bits of `value` as an element, or nothing if `dtype` cannot hold it even rounded.
std::optional<std::uint64_t> element_bits(double value, DType dtype);

/// Fills `out` with elements of `size` bytes that have those bits.
void fill_elements(std::span<std::byte> out, std::uint64_t bits, std::size_t size);

/// Appends the element in the shortest form that reads back exactly.
void append_element(std::string& text, const std::byte* element, DType dtype);

}  // namespace stoker
