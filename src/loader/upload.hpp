#pragma once

#include <cstdint>
#include <exception>
#include <map>

#include "loader/workshop.hpp"
#include "stoker/dataset.hpp"
#include "stoker/loader_options.hpp"

namespace stoker {

/// Resident rows that could not be read, with what reading them threw.
using BadRows = std::map<std::int64_t, std::exception_ptr>;

/// Fills the workshop's device memory with its tables and resident rows, and waits until they have
/// arrived. A bad row is only noted, so that it spoils the same batch as when streamed; but if
/// there are very many, the first one's error is thrown.
BadRows upload(const Workshop& workshop, const Dataset& data, const LoaderOptions& options);

}  // namespace stoker
