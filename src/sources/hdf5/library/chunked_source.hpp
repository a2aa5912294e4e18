#pragma once

#include <string>

#include "sources/hdf5/block_cache.hpp"
#include "sources/hdf5/library/stored_set.hpp"

namespace stoker::hdf5 {

/// One field, `data`, from a set of `contents` that is not in place. `cache` must outlive it, and
/// it must not be read or destroyed during a Turn.
Dataset chunked_dataset(const SharedBytes& contents, StoredSet set, std::string description,
                        BlockCache& cache);

}  // namespace stoker::hdf5
