find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibArchive REQUIRED)
find_package(Iconv REQUIRED)
find_package(LMDB REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(JPEG)
find_package(PNG)
find_package(LibWebP)
# These are only headers.
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(NLOHMANN_JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

# Every source but those that depend on what was found, so that a new view or format is one file.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(cli/|backends/cuda/|image/(jpeg|png|webp|bmp))|without_|/library/")
# The tests link these objects too, to reach what a shared library hides.
add_library(stoker_objects OBJECT ${sources})
set(libraries Threads::Threads ZLIB::ZLIB LibArchive::LibArchive Iconv::Iconv LMDB::LMDB
              fmt::fmt hwy::hwy)

if(JPEG_FOUND AND PNG_FOUND)
  set(STOKER_PICTURES ON CACHE INTERNAL "")
  target_sources(stoker_objects PRIVATE image/jpeg.cpp image/png.cpp)
  list(APPEND libraries JPEG::JPEG PNG::PNG)
else()
  set(STOKER_PICTURES OFF CACHE INTERNAL "")
  target_sources(stoker_objects PRIVATE image/without_jpeg_and_png.cpp)
endif()
set(STOKER_WEBP ${LibWebP_FOUND} CACHE INTERNAL "")
if(STOKER_WEBP)
  target_sources(stoker_objects PRIVATE image/webp.cpp)
  list(APPEND libraries LibWebP::LibWebP)
else()
  target_sources(stoker_objects PRIVATE image/without_webp.cpp)
endif()
if(STB_INCLUDE_DIR)
  target_sources(stoker_objects PRIVATE image/bmp.cpp)
  target_include_directories(stoker_objects SYSTEM PRIVATE ${STB_INCLUDE_DIR})
else()
  target_sources(stoker_objects PRIVATE image/without_bmp.cpp)
endif()

include(StokerArrow)
# An Arrow from conda brings its own libcurl and OpenSSL, which another libhdf5 cannot be linked to.
find_package(PkgConfig QUIET)
if(stoker_arrow_runtime AND PkgConfig_FOUND)
  pkg_get_variable(hdf5_dir hdf5 pcfiledir)
endif()
if(hdf5_dir AND NOT hdf5_dir STREQUAL "${stoker_arrow_dir}/pkgconfig")
  message(WARNING "HDF5 is left out, since it is not from Arrow's conda environment. To have both, "
                  "build in one that is made from environment.yml.")
  set(STOKER_HDF5 OFF CACHE INTERNAL "")
  target_sources(stoker_objects PRIVATE sources/hdf5/without_library.cpp)
else()
  include(StokerHdf5)
endif()
if(TARGET stoker::arrow)
  set(STOKER_ARROW ON CACHE INTERNAL "")
  set_target_properties(stoker::arrow Parquet::parquet_shared Arrow::arrow_shared
    PROPERTIES IMPORTED_GLOBAL ON)
  list(APPEND libraries stoker::arrow)
  # Arrow's prefix may hold other versions of other libraries, so only one file sees its headers.
  get_target_property(arrow_headers Parquet::parquet_shared INTERFACE_INCLUDE_DIRECTORIES)
  list(REMOVE_ITEM arrow_headers ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  list(TRANSFORM arrow_headers PREPEND -isystem)
  target_sources(stoker_objects PRIVATE sources/tables/library/readers.cpp)
  set_source_files_properties(sources/tables/library/readers.cpp PROPERTIES
    COMPILE_OPTIONS "${arrow_headers}" SKIP_UNITY_BUILD_INCLUSION ON)
  set(stoker_arrow_dir ${stoker_arrow_dir} PARENT_SCOPE)
  set(stoker_arrow_runtime ${stoker_arrow_runtime} PARENT_SCOPE)
else()
  set(STOKER_ARROW OFF CACHE INTERNAL "")
  target_sources(stoker_objects PRIVATE sources/tables/without_arrow.cpp)
endif()
message(STATUS "Parquet and Arrow files: ${STOKER_ARROW}")

if(STOKER_CUDA)
  file(GLOB kernels CONFIGURE_DEPENDS backends/cuda/*.cu)
  target_sources(stoker_objects PRIVATE
    ${kernels} backends/cuda/cuda_backend.cpp backends/cuda/gpu_status.cpp)
  if(STOKER_WARNINGS_AS_ERRORS)
    set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS
      "-Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error")
  endif()
  list(APPEND libraries CUDA::cudart ${CMAKE_DL_LIBS})
else()
  target_sources(stoker_objects PRIVATE backends/without_cuda.cpp)
  set_source_files_properties(backends/without_cuda.cpp PROPERTIES
    COMPILE_DEFINITIONS "STOKER_WHY_NO_CUDA=\"${STOKER_WHY_NO_CUDA}\"")
endif()

# Highway has each of these include itself, once for each instruction set.
set_source_files_properties(
  backends/cpu/kernels.cpp backends/cpu/pixel_copy.cpp backends/cpu/uncached_gather.cpp
  backends/cpu/widen.cpp image/blend_bytes.cpp order/row_order.cpp sources/text/line_search.cpp
  sources/text/parse/short_integers.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

stoker_configure(stoker_objects)
# Most of the time for one file goes on headers that all have.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(stoker_objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
endif()
set_target_properties(stoker_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# Batches are the same to the bit everywhere, whatever flags the enclosing project has.
target_compile_options(stoker_objects PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math;-ffp-contract=off>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--ftz=false;--prec-div=true;--fmad=false>")
target_include_directories(stoker_objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_include_directories(stoker_objects SYSTEM PUBLIC
  ${FAST_FLOAT_INCLUDE_DIR} ${NLOHMANN_JSON_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(stoker_objects PUBLIC ${libraries})

add_library(stoker $<TARGET_OBJECTS:stoker_objects>)
add_library(stoker::stoker ALIAS stoker)
stoker_configure(stoker)
set_target_properties(stoker PROPERTIES
  LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(stoker PUBLIC cxx_std_20)
target_include_directories(stoker PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(stoker PRIVATE ${libraries})
if(BUILD_SHARED_LIBS)
  # A program must not bring the compiler's C++ library, if Arrow needs a newer one.
  target_link_libraries(stoker INTERFACE ${stoker_arrow_runtime})
  target_link_options(stoker PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

if(STOKER_BUILD_CLI)
  add_subdirectory(cli)
endif()
