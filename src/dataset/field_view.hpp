#pragma once

#include "stoker/dataset.hpp"

namespace stoker {

/// Presents the only field of `data` as `label`: integers become i64, and a lone value a scalar.
Dataset as_labels(const Dataset& data);

}  // namespace stoker
