#pragma once

#include <string>
#include <string_view>

#include "io/input.hpp"
#include "sources/strided_array.hpp"

namespace stoker {

/// Looks at the start of `input` without consuming it. Throws a DataError that starts with `name`
/// if the header is malformed, or describes anything but a numeric array with a first axis.
ArrayLayout peek_npy_header(BufferedInput& input, std::string_view name);

/// A version 1 header, whose length does not depend on `rows`. NumPy has no bf16.
std::string make_npy_header(const Field& field, std::int64_t rows);

}  // namespace stoker
