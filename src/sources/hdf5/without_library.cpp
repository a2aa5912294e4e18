#include "core/messages.hpp"
#include "sources/hdf5/sets.hpp"

namespace stoker::hdf5 {
namespace {

[[noreturn]] void refuse(std::string_view name) {
  throw data_error(
      "{} needs HDF5, and this Stoker was built without it. Install libhdf5 (libhdf5-dev, or "
      "conda-forge's hdf5) and build again, or save the data as npy or npz.",
      name);
}

}  // namespace

void require_library(std::string_view name) { refuse(name); }

ChosenSets open_sets(const SharedBytes& /*contents*/, const std::string& name,
                     const Hdf5Options& /*options*/, BlockCache& /*cache*/) {
  refuse(name);
}

}  // namespace stoker::hdf5
