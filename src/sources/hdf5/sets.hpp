#pragma once

#include <string>

#include "io/mapping.hpp"
#include "sources/hdf5/block_cache.hpp"
#include "stoker/hdf5.hpp"

// What needs libhdf5. It is in library/, or else without_library.cpp refuses.
namespace stoker::hdf5 {

/// The chosen sets of one file. The texts are lines for a description.
struct ChosenSets {
  Dataset data;
  Hdf5Options names;  ///< With nothing left to guess.
  std::string guesses;
  std::string storage{};
  std::string doubts{};
  std::size_t packed_bytes = 0;  ///< Once unpacked, of sets that have several rows in a chunk.
};

/// Throws a DataError that starts with `name` if this build has no libhdf5.
void require_library(std::string_view name);

/// `contents` are those of the HDF5 file `name`. `cache` must outlive the result.
ChosenSets open_sets(const SharedBytes& contents, const std::string& name,
                     const Hdf5Options& options, BlockCache& cache);

}  // namespace stoker::hdf5
