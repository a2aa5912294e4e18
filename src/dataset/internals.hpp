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
  static Shelves& shelves(const Dataset& data) { return *data.shelves_; }
  static Dataset wrap(SourcePtr source) { return Dataset(Dataset::Internal{}, std::move(source)); }
};

inline const SourcePtr& source_of(const Dataset& data) { return DatasetAccess::source(data); }
inline std::string title_of(const Dataset& data) { return source_of(data)->title(); }

/// Throws OptionError if the source's schema is impossible.
template <class Source, class... Arguments>
Dataset make_dataset(Arguments&&... arguments) {
  return DatasetAccess::wrap(std::make_shared<const Source>(std::forward<Arguments>(arguments)...));
}

/// At least one part, end to end. Throws a DataError that starts with `operation` unless they
/// agree.
Dataset join_rows(const std::vector<Dataset>& parts, Mixture mixture, std::string_view operation);

/// Throws an OptionError that starts with `operation` if `data` is a mixture.
void require_unmixed(const Dataset& data, std::string_view operation);
/// Throws OptionError if its rows differ from position to position.
void require_unaugmented(const Dataset& data, std::string_view operation);

/// Throws an OptionError that starts with `operation` if a part with a share has no rows.
void require_rows_to_draw(const Mixture& mixture, std::string_view operation);

/// All rows of `data` but the bad ones in `left_out`, which is sorted. A mixture stays one.
Dataset without_rows(const Dataset& data, std::vector<std::int64_t> left_out);

/// Presents the only field of `data` as `label`: integers become i64, and a lone value a scalar.
Dataset as_labels(const Dataset& data);

/// Some consecutive samples.
struct Chunk {
  const ColumnSet& columns;
  std::int64_t first;
  std::size_t rows;
};
/// Reads everything in order, in constant memory, and returns the number of samples. Throws the
/// error of the first row with a fault.
std::int64_t for_each_chunk(const Dataset& data, const Progress& progress,
                            const std::function<void(const Chunk&)>& use);

}  // namespace stoker
