#include "sources/hdf5/hdf5.hpp"

#include "sources/formats.hpp"

namespace stoker {

bool is_hdf5(InputFile& file) { return file.head().starts_with("\x89HDF\r\n"); }

Dataset read_hdf5(InputFile file, const Hdf5Options& /*options*/) {
  refuse_format(file, "a format that this build reads");
}

Dataset open_hdf5(const std::filesystem::path& path, const Hdf5Options& options) {
  return read_hdf5(InputFile(path), options);
}

}  // namespace stoker
