# CMake's own FindHDF5 needs a C compiler. stoker-config.cmake makes this same target,
# PkgConfig::stoker_hdf5, for those who link the static library.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(stoker_hdf5 QUIET IMPORTED_TARGET GLOBAL hdf5>=1.10.5)
endif()

if(PkgConfig_FOUND AND stoker_hdf5_FOUND)
  set(STOKER_HDF5 ON CACHE INTERNAL "")
  file(GLOB hdf5_sources CONFIGURE_DEPENDS sources/hdf5/library/*.cpp)
  target_sources(stoker_objects PRIVATE ${hdf5_sources})
  list(APPEND libraries PkgConfig::stoker_hdf5)
else()
  set(STOKER_HDF5 OFF CACHE INTERNAL "")
  target_sources(stoker_objects PRIVATE sources/hdf5/without_library.cpp)
endif()
