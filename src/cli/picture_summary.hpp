#pragma once

#include "cli/summary.hpp"

// Pictures of any sizes make no batch, so a loader's workers boil each down to a few figures.
namespace stoker::cli {

/// With those figures in place of each field of variable shape.
Dataset with_pictures_measured(const Dataset& data);

/// Adds those of one picture.
void add_picture(FieldSummary& summary, const Tensor& measured);

}  // namespace stoker::cli
