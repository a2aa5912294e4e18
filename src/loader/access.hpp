#pragma once

#include <cstddef>

#include "core/row_source.hpp"
#include "stoker/loader_options.hpp"

namespace stoker {

/// How a loader with `options` will go through rows of `row_bytes` that lie among `stored_bytes`.
Access choose_access(const LoaderOptions& options, double stored_bytes, std::size_t row_bytes,
                     std::size_t cache_bytes);

}  // namespace stoker
