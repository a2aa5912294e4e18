#pragma once

#include "stoker/progress.hpp"

namespace stoker {

/// Every writer reads the data set once, in order and in constant memory. It works under a
/// temporary name and renames at the end, so the final name never holds a partial output. It throws
/// DataError rather than change a value.
struct WriteOptions {
  bool overwrite = false;  ///< Replaces an existing output. If not, that is a DataError.
  Progress progress{};     ///< If set, hears of the samples that have been written.
};

}  // namespace stoker
