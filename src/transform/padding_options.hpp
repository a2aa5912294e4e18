#pragma once

#include "stoker/transform.hpp"
#include "transform/padder.hpp"

namespace stoker {

/// For a sequence that is delivered as `dtype`. Throws OptionError.
Padder checked_padding(const Transform& transform, DType dtype);

}  // namespace stoker
