#pragma once

#include "io/input_file.hpp"
#include "stoker/hdf5.hpp"

namespace stoker {

bool is_hdf5(InputFile& file);
Dataset read_hdf5(InputFile file, const Hdf5Options& options);

}  // namespace stoker
