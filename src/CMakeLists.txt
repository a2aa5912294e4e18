find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibArchive REQUIRED)
find_package(Iconv REQUIRED)
find_package(LMDB REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(JPEG)
find_package(PNG)
# These two are only headers.
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

# The tests link these objects too, to reach what a shared library hides.
add_library(stoker_objects OBJECT
  backends/cpu/assemble.cpp
  backends/cpu/assemble_crops.cpp
  backends/cpu/assemble_scalar.cpp
  backends/cpu/assemble_simd.cpp
  backends/cpu/cpu_backend.cpp
  backends/cpu/kernels.cpp
  backends/cpu/pixel_copy.cpp
  backends/cpu/uncached_gather.cpp
  backends/device.cpp
  core/columns.cpp
  core/convert.cpp
  core/fields.cpp
  core/gather.cpp
  core/machine.cpp
  core/messages.cpp
  core/parallel.cpp
  core/row_source.cpp
  dataset/concat.cpp
  dataset/dataset.cpp
  dataset/select_fields.cpp
  dataset/select_rows.cpp
  dataset/standardize.cpp
  dataset/user_sources.cpp
  dataset/zip.cpp
  image/picture_decoder.cpp
  image/resize.cpp
  io/decode.cpp
  io/file.cpp
  io/gunzip.cpp
  io/input.cpp
  io/input_file.cpp
  io/mapping.cpp
  io/pending_output.cpp
  io/zip_archive.cpp
  loader/assembler.cpp
  loader/batch_cursor.cpp
  loader/bottleneck.cpp
  loader/graph_loader.cpp
  loader/indexed_filler.cpp
  loader/launcher_variables.cpp
  loader/lease.cpp
  loader/loader.cpp
  loader/memory_plan.cpp
  loader/option_checks.cpp
  loader/position.cpp
  loader/reports.cpp
  loader/resident_store.cpp
  loader/ring.cpp
  loader/saved_state.cpp
  loader/sequential_filler.cpp
  loader/shuffle_window.cpp
  loader/slot.cpp
  loader/stall_timer.cpp
  loader/tensor_owner.cpp
  order/row_order.cpp
  sources/arrays.cpp
  sources/cifar.cpp
  sources/idx/idx_reader.cpp
  sources/idx/idx_writer.cpp
  sources/lmdb/caffe_mean.cpp
  sources/lmdb/database.cpp
  sources/lmdb/datum_format.cpp
  sources/lmdb/lmdb_source.cpp
  sources/lmdb/lmdb_writer.cpp
  sources/lmdb/record_format.cpp
  sources/lmdb/tensor_protos_format.cpp
  sources/numpy/npy_header.cpp
  sources/numpy/npy_reader.cpp
  sources/numpy/npz_reader.cpp
  sources/numpy/npz_writer.cpp
  sources/open.cpp
  sources/signature.cpp
  sources/strided_array.cpp
  sources/text/guess/column_uses.cpp
  sources/text/guess/file_sample.cpp
  sources/text/guess/guess_layout.cpp
  sources/text/guess/heading.cpp
  sources/text/guess/label_counts.cpp
  sources/text/guess/numbered_header.cpp
  sources/text/guess/syntax_guess.cpp
  sources/text/indexed_text.cpp
  sources/text/line_search.cpp
  sources/text/numbers.cpp
  sources/text/parse/plain_cells.cpp
  sources/text/parse/row_parser.cpp
  sources/text/parse/short_integers.cpp
  sources/text/records.cpp
  sources/text/streamed_text.cpp
  sources/text/text_layout.cpp
  sources/text/text_writer.cpp
  sources/writing.cpp
  transform/field_transform.cpp)
set(libraries Threads::Threads ZLIB::ZLIB LibArchive::LibArchive Iconv::Iconv LMDB::LMDB
              fmt::fmt hwy::hwy)

if(JPEG_FOUND AND PNG_FOUND)
  set(STOKER_PICTURES ON CACHE INTERNAL "")
  target_sources(stoker_objects PRIVATE image/jpeg.cpp image/png.cpp)
  list(APPEND libraries JPEG::JPEG PNG::PNG)
else()
  set(STOKER_PICTURES OFF CACHE INTERNAL "")
  target_sources(stoker_objects PRIVATE image/without_codecs.cpp)
endif()

if(STOKER_CUDA)
  target_sources(stoker_objects PRIVATE
    backends/cuda/assemble.cu
    backends/cuda/cuda_backend.cpp
    backends/cuda/gpu_status.cpp)
  if(STOKER_WARNINGS_AS_ERRORS)
    set_source_files_properties(backends/cuda/assemble.cu PROPERTIES COMPILE_OPTIONS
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
  order/row_order.cpp sources/text/line_search.cpp sources/text/parse/short_integers.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

stoker_configure(stoker_objects)
set_target_properties(stoker_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# Batches are the same to the bit everywhere, whatever flags the enclosing project has.
target_compile_options(stoker_objects PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math;-ffp-contract=off>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--ftz=false;--prec-div=true;--fmad=false>")
target_include_directories(stoker_objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_include_directories(stoker_objects SYSTEM PUBLIC
  ${FAST_FLOAT_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR})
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
  target_link_options(stoker PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

if(STOKER_BUILD_CLI)
  add_subdirectory(cli)
endif()
