#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "stoker/dataset.hpp"
#include "stoker/export.hpp"
#include "stoker/write_options.hpp"

/// @file
/// Samples lie along an array's first axis. Plain arrays are mapped and must not change while the
/// Dataset lives; compressed ones are unpacked into memory. Errors: DataError and OptionError.

namespace stoker {

/// One field, `data`.
[[nodiscard]] STOKER_API Dataset open_npy(const std::filesystem::path& path);

/// Members are named without ".npy". What is unset is guessed from the usual names, such as `x`
/// and `y`; of Keras's four members, the training pair is taken.
struct NpzOptions {
  /// The member with the samples; guessed if unset.
  std::optional<std::string> data{};
  /// The member with the labels, or empty for none; guessed if unset.
  std::optional<std::string> label{};
};

/// The field `data`, and `label` if there is one.
[[nodiscard]] STOKER_API Dataset open_npz(const std::filesystem::path& path,
                                          const NpzOptions& options = {});

/// Writes one uncompressed member for each field, under its name. bf16 is widened to f32.
STOKER_API void write_npz(const Dataset& data, const std::filesystem::path& path,
                          const WriteOptions& options = {});

}  // namespace stoker
