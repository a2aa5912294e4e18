#pragma once

#include "stoker/dataset.hpp"
#include "stoker/loader_options.hpp"
#include "transform/field_transform.hpp"

namespace stoker {

/// Rows as a loader keeps them, each field a sequence or of one shape, and what is left to do to
/// them.
struct StoredForm {
  Dataset data;
  std::vector<FieldTransform> transforms;
};

/// Pictures of any sizes are resized and cropped as they are read, by the workers. All else is left
/// to the back end. Throws OptionError.
StoredForm stored_form(const Dataset& data, const LoaderOptions& options);

}  // namespace stoker
