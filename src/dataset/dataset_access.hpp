#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "core/columns.hpp"
#include "stoker/dataset.hpp"

namespace stoker {

/// The library's own way to the source behind a Dataset. One of the two is null.
struct DatasetAccess {
  static const std::shared_ptr<const Source>& indexed(const Dataset& data) { return data.indexed_; }
  static const std::shared_ptr<const SequentialSource>& sequential(const Dataset& data) {
    return data.sequential_;
  }
  static const SourceInfo& info(const Dataset& data) { return data.info(); }
};

/// The first line of the source's description, which names it in messages.
std::string title_of(const Dataset& data);

/// One pass over either kind of data set, which must outlive the reader.
std::unique_ptr<SequentialSource::Reader> open_reader(const Dataset& data);

/// Reads everything in order, in constant memory, and hands it over some rows at a time.
void for_each_chunk(const Dataset& data,
                    const std::function<void(const ColumnSet& columns, std::size_t rows)>& use);

}  // namespace stoker
