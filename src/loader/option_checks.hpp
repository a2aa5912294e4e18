#pragma once

#include <cstdint>
#include <optional>

#include "core/row_source.hpp"
#include "stoker/dataset.hpp"
#include "stoker/loader_options.hpp"

namespace stoker {

/// Throws OptionError for options that are impossible, alone or with `data`, and DataError if
/// `data` is empty. Transforms and memory are checked where they are worked out.
void check_options(const Dataset& data, const LoaderOptions& options);

/// Without one, a loader would go from epoch to epoch for ever, looking for a batch.
void require_a_step(const RowSource& source, std::int64_t size, std::int64_t step, LastBatch last);

/// What `group_by_length` goes by: the sequence named "data", or else the first, if there is any.
std::optional<std::size_t> field_to_group_by(const Schema& schema);

/// Of data with a size.
inline std::int64_t epoch_size_of(const Dataset& data, const LoaderOptions& options) {
  return options.epoch_size > 0 ? options.epoch_size : data.size();
}

inline bool has_limit(const LoaderOptions& options) {
  return options.memory.bytes != 0 || options.memory.fraction != 0;
}

}  // namespace stoker
