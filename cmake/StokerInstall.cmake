# Install rules, the CMake and pkg-config packages, and the .deb.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/stoker)
get_target_property(library_type stoker TYPE)
string(COMPARE EQUAL ${library_type} STATIC_LIBRARY stoker_is_static)

install(TARGETS stoker EXPORT stoker-targets)
install(DIRECTORY include/stoker TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# Libraries outside the loader's own path, such as CUDA's, are still found once installed. CMake
# leaves out those within the project, where a conda environment with Arrow may well be.
set_target_properties(stoker PROPERTIES
  INSTALL_RPATH "${stoker_arrow_dir}" INSTALL_RPATH_USE_LINK_PATH ON)
if(STOKER_BUILD_CLI)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(stoker_cli PROPERTIES
    INSTALL_RPATH $ORIGIN/${bin_to_lib} INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET stoker_cli APPEND PROPERTY INSTALL_RPATH ${stoker_arrow_dir})
  install(TARGETS stoker_cli)
endif()

configure_package_config_file(cmake/stoker-config.cmake.in stoker-config.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(stoker-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT stoker-targets NAMESPACE stoker:: DESTINATION ${package_dir})
install(FILES cmake/FindLMDB.cmake cmake/FindLibWebP.cmake cmake/StokerArrow.cmake
              cmake/StokerCuda20.cmake ${PROJECT_BINARY_DIR}/stoker-config.cmake
              ${PROJECT_BINARY_DIR}/stoker-config-version.cmake DESTINATION ${package_dir})

# A static library leaves its own dependencies for the program to link. The flags must suit nvcc
# too, which knows neither -pthread nor -Wl.
set(pc_requires "")
set(pc_libs "")
set(deb_depends "")
if(stoker_is_static)
  # By its path, since a program's own -L, as for conda's libtorch, may hold another version.
  find_package(fmt REQUIRED)
  get_target_property(fmt_file fmt::fmt LOCATION)
  string(REGEX REPLACE "\\.so[.0-9]*$" ".so" fmt_file ${fmt_file})
  set(pc_requires "libarchive lmdb libhwy zlib")
  set(pc_libs "${fmt_file} -lpthread")
  set(deb_depends "libarchive-dev, libfmt-dev, liblmdb-dev, libhwy-dev, zlib1g-dev")
  if(Iconv_LIBRARY MATCHES "libiconv")  # as in conda; glibc has its own
    string(APPEND pc_libs " -liconv")
  endif()
  if(STOKER_PICTURES)
    string(APPEND pc_requires " libjpeg libpng")
    string(APPEND deb_depends ", libjpeg-dev, libpng-dev")
  endif()
  if(STOKER_WEBP)
    string(APPEND pc_requires " libwebp")
    string(APPEND deb_depends ", libwebp-dev")
  endif()
  if(STOKER_HDF5)
    string(APPEND pc_requires " hdf5")
    string(APPEND deb_depends ", libhdf5-dev")
  endif()
  if(STOKER_ARROW)
    string(APPEND pc_libs " -Xlinker -rpath=${stoker_arrow_dir} ${stoker_arrow_dir}/libparquet.so"
                          " ${stoker_arrow_dir}/libarrow.so ${stoker_arrow_runtime}")
    if(NOT stoker_arrow_runtime)
      string(APPEND deb_depends ", libparquet-dev")
    endif()
  endif()
  if(STOKER_CUDA)
    set(cuda_dir ${CUDAToolkit_LIBRARY_DIR})
    string(APPEND pc_libs " -L${cuda_dir} -Xlinker -rpath=${cuda_dir} -lcudart -ldl")
  endif()
endif()
file(RELATIVE_PATH pc_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/stoker.pc.in stoker.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/stoker.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Stoker developers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS ${deb_depends})
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  if(STOKER_CUDA)
    # Only recommended, because the toolkit is often installed without apt.
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
      cuda-cudart-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CUDAToolkit_LIBRARY_DIR})
  endif()
  include(CPack)
endif()
