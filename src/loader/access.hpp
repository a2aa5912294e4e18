#pragma once

#include <cstddef>

#include "core/locating_source.hpp"
#include "stoker/loader_options.hpp"

namespace stoker {

/// How a loader with `options` will go through `rows` rows of `row_bytes`.
Access choose_access(const LoaderOptions& options, std::int64_t rows, std::size_t row_bytes,
                     std::size_t cache_bytes);

}  // namespace stoker
