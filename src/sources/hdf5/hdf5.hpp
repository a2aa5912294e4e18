#pragma once

#include "io/input_file.hpp"
#include "stoker/hdf5.hpp"

namespace stoker {

/// Whether it is an HDF5 file, with or without a user block, or a list of such files. It consumes
/// nothing, and needs no libhdf5.
bool is_hdf5(InputFile& file);

Dataset read_hdf5(InputFile file, const Hdf5Options& options);

}  // namespace stoker
