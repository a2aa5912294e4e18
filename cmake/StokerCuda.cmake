# Turns CUDA on if nvcc is found, unless STOKER_CUDA says otherwise.

if(NOT DEFINED STOKER_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(stoker_found_nvcc ON)
  endif()
endif()
option(STOKER_CUDA "Build the CUDA back end" ${stoker_found_nvcc})

if(STOKER_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Machine code for Turing to Hopper. Later GPUs compile the embedded PTX.
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
  endif()
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    # Debian 12's CMake does not know that nvcc speaks C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
endif()
message(STATUS "Stoker's CUDA back end: ${STOKER_CUDA}")
