#pragma once

#include "stoker/dataset.hpp"
#include "stoker/loader_options.hpp"

namespace stoker {

/// Throws OptionError for options that are impossible, alone or with `data`, and DataError if
/// `data` is empty. Transforms and memory are checked where they are worked out.
void check_options(const Dataset& data, const LoaderOptions& options);

}  // namespace stoker
