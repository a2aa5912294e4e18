#pragma once

#include <vector>

#include "backends/backend.hpp"
#include "core/row_source.hpp"
#include "transform/field_transform.hpp"

// For a loader, a row is bad also if a transform would refuse one of its values.
namespace stoker {

/// A view that finds those rows as they are read. It must not outlive `transforms`.
SourcePtr with_value_checks(const SourcePtr& source, const std::vector<FieldTransform>& transforms);

/// Finds them among the first `count` rows of `source`, which lie in `resident`, and calls `found`
/// with each. Those rows may be shared with loaders that have other transforms.
void check_resident_values(Backend& backend, const RowSource& source, const ColumnSet& resident,
                           std::int64_t count, const std::vector<FieldTransform>& transforms,
                           const std::function<void(std::int64_t row, const Fault&)>& found);

}  // namespace stoker
