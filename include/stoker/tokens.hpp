#pragma once

#include <cstdint>
#include <filesystem>

#include "stoker/dataset.hpp"
#include "stoker/export.hpp"

/// @file
/// Files are mapped and must not change while the Dataset lives. Gzip and pipes are first unpacked
/// to a nameless file in TMPDIR. Errors: DataError and OptionError.

namespace stoker {

/// A little-endian array with no header, from byte `offset` to the end. Each row is one `field`:
/// nanoGPT's tokens are `{"data", DType::u16}`.
[[nodiscard]] STOKER_API Dataset open_raw(const std::filesystem::path& path, Field field,
                                          std::int64_t offset = 0);

/// The field `data`: of llm.c's file, a token a row; of Megatron's, a sequence a row. Name
/// Megatron's pair by its .idx, its .bin, or what the two names share.
[[nodiscard]] STOKER_API Dataset open_tokens(const std::filesystem::path& path);

}  // namespace stoker
