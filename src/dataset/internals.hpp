#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/row_source.hpp"
#include "stoker/dataset.hpp"

// The library's own way between a Dataset and the source behind it.
namespace stoker {

struct DatasetAccess {
  static const SourcePtr& source(const Dataset& data) { return data.source_; }
  static Dataset wrap(SourcePtr source) { return Dataset(Dataset::Internal{}, std::move(source)); }
};

inline const SourcePtr& source_of(const Dataset& data) { return DatasetAccess::source(data); }
inline std::string title_of(const Dataset& data) { return source_of(data)->title(); }

/// Throws OptionError if the source's schema is impossible.
template <class Source, class... Arguments>
Dataset make_dataset(Arguments&&... arguments) {
  return DatasetAccess::wrap(std::make_shared<const Source>(std::forward<Arguments>(arguments)...));
}

/// Presents the only field of `data` as `label`: integers become i64, and a lone value a scalar.
Dataset as_labels(const Dataset& data);

/// Some consecutive samples.
struct Chunk {
  const ColumnSet& columns;
  std::int64_t first;
  std::size_t rows;
};
/// Reads everything in order, in constant memory, and returns the number of samples. Throws the
/// error of the first bad row.
std::int64_t for_each_chunk(const Dataset& data, const std::function<void(const Chunk&)>& use);

}  // namespace stoker
