#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "stoker/dataset.hpp"
#include "stoker/export.hpp"

namespace stoker {

/// Sets are named with their groups, as in "train/images". What is unset is guessed from the usual
/// names, such as `data` and `label`; of several pairs, the one for training is taken.
struct Hdf5Options {
  std::optional<std::string> data{};   ///< The set of samples; guessed if unset.
  std::optional<std::string> label{};  ///< The set of labels, or empty for none; guessed if unset.
};

/// The field `data`, and `label` if there is one, from an HDF5 file or from a text list with the
/// name of one on each line. Samples lie along a set's first axis.
/// Ownership: files are mapped, with no lock, and must not change while the Dataset lives. Chunks
///   are kept unpacked in one cache for the process, of up to 1 GiB.
/// Threading: as any Dataset. Unless libhdf5 is thread-safe, make no calls of your own to it while
///   this runs, or while a chunked set is read or destroyed.
/// Errors: OptionError if a named set is absent; else DataError, also from a build without libhdf5.
///   The rows of a damaged chunk are bad rows.
[[nodiscard]] STOKER_API Dataset open_hdf5(const std::filesystem::path& path,
                                           const Hdf5Options& options = {});

}  // namespace stoker
