#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "dataset/internals.hpp"
#include "stoker/write_options.hpp"

// What the writers of all formats share.
namespace stoker {

/// Hands all of `data` to `write` in order, and reports progress. Returns the number of samples.
/// Throws DataError if there are none.
std::int64_t write_chunks(const Dataset& data, const WriteOptions& options,
                          const std::function<void(const Chunk&)>& write);

/// Converts one field of `chunk` to `to`, in `out`. Throws a DataError that starts with `output` if
/// a value would change.
void convert_exactly(const Chunk& chunk, const Schema& schema, std::size_t field, DType to,
                     std::vector<std::byte>& out, std::string_view output);

/// Throws OptionError if `schema` has a field other than `data` and `label`, or lacks `data`.
void require_data_and_label(const Schema& schema, std::string_view operation);

}  // namespace stoker
