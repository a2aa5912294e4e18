#pragma once

#include <filesystem>

#include "stoker/dataset.hpp"
#include "stoker/export.hpp"
#include "stoker/write_options.hpp"

/// @file
/// IDX is MNIST's format. A plain file is mapped and must not change while the Dataset lives; a
/// gzipped one is unpacked into memory. Errors: DataError.

namespace stoker {

/// The fields `data` and `label`. Two-dimensional samples gain a channel: MNIST is `{1, 28, 28}`.
[[nodiscard]] STOKER_API Dataset open_idx(const std::filesystem::path& images,
                                          const std::filesystem::path& labels);

/// One field, `data`, exactly as stored.
[[nodiscard]] STOKER_API Dataset open_idx(const std::filesystem::path& path);

/// Writes `data` to `images` and `label` to `labels`, which is empty if there are none. A dtype
/// that IDX lacks becomes one that it has: i64 labels become u8 if all fit, else i32.
STOKER_API void write_idx(const Dataset& data, const std::filesystem::path& images,
                          const std::filesystem::path& labels, const WriteOptions& options = {});

}  // namespace stoker
