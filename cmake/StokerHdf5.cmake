# CMake's own FindHDF5 needs a C compiler. stoker-config.cmake makes this same target,
# PkgConfig::stoker_hdf5, for those who link the static library.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(stoker_hdf5 QUIET IMPORTED_TARGET GLOBAL hdf5)
endif()
set(STOKER_HDF5 OFF CACHE INTERNAL "")
