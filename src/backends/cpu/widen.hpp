#pragma once

#include <cstddef>

#include "stoker/schema.hpp"

namespace stoker {

/// Turns `count` integers into wider ones, and meanwhile prefetches as many from `coming`.
using Widener = void (*)(const std::byte* in, const std::byte* coming, std::byte* out,
                         std::size_t count);

/// The SIMD loop for a pair of types that Recipe::widens allows.
Widener find_widener(DType in, DType out);

}  // namespace stoker
