# Defines LibTorch::LibTorch. Set LibTorch_ROOT to an unpacked libtorch, or to the folder of the
# Python package. Torch's own CMake package would change this project's flags, and demands the
# development files of whatever it was built with.
find_path(LibTorch_INCLUDE_DIR torch/csrc/api/include/torch/torch.h
          HINTS ${LibTorch_ROOT}/../../../../include)  # where conda-forge keeps them
foreach(name torch torch_cpu c10)
  find_library(LibTorch_${name} ${name})
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LibTorch
  REQUIRED_VARS LibTorch_torch LibTorch_torch_cpu LibTorch_c10 LibTorch_INCLUDE_DIR)

if(LibTorch_FOUND AND NOT TARGET LibTorch::LibTorch)
  add_library(LibTorch::LibTorch INTERFACE IMPORTED)
  target_include_directories(LibTorch::LibTorch INTERFACE
    ${LibTorch_INCLUDE_DIR} ${LibTorch_INCLUDE_DIR}/torch/csrc/api/include)
  foreach(link ${LibTorch_torch} ${LibTorch_torch_cpu} ${LibTorch_c10})
    file(REAL_PATH ${link} library)  # it looks for its own dependencies beside itself
    target_link_libraries(LibTorch::LibTorch INTERFACE ${library})
  endforeach()
  # Its GPU half only registers itself, and it may bring a later libstdc++ than the compiler's.
  target_link_options(LibTorch::LibTorch INTERFACE LINKER:--no-as-needed,--allow-shlib-undefined)
endif()
