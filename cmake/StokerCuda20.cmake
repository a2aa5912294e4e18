# Before 3.25.2, CMake does not know that nvcc speaks C++20, and quietly compiles a .cu file as
# C++17. Debian 12 has 3.25.1. Cache entries reach every target that links Stoker.
if(CMAKE_VERSION VERSION_LESS 3.25.2 AND
   (NOT CMAKE_CUDA_COMPILER_VERSION OR CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12))
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
endif()
