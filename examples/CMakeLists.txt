find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(CLI11 2 REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)

# An example checks its own result, so running it is a test.
function(stoker_test_example name)
  if(STOKER_BUILD_TESTS)
    add_test(NAME example.${name} COMMAND ${name} ${ARGN})
  endif()
endfunction()

stoker_add_program(quickstart SOURCES quickstart/main.cpp)
stoker_test_example(quickstart)

stoker_add_program(custom_source SOURCES custom_source/main.cpp)
stoker_test_example(custom_source)

stoker_add_program(tabular SOURCES tabular/main.cpp LIBRARIES Eigen3::Eigen)
stoker_test_example(tabular)

set(digits STOKER_DIGITS="${PROJECT_SOURCE_DIR}/data/digits")
if(TARGET LibTorch::LibTorch)
  foreach(name cifar10_torch pictures_torch)
    stoker_add_program(${name} SOURCES ${name}/main.cpp LIBRARIES LibTorch::LibTorch)
    target_compile_definitions(${name} PRIVATE ${digits})
    stoker_test_example(${name})
  endforeach()
endif()

add_library(lenet_model STATIC lenet/cpu_engine.cpp lenet/model.cpp)
stoker_configure(lenet_model)
target_include_directories(lenet_model PUBLIC .)
target_compile_definitions(lenet_model PUBLIC ${digits})
target_link_libraries(lenet_model PUBLIC stoker::stoker PRIVATE Eigen3::Eigen)
if(STOKER_NATIVE_EXAMPLES)
  # GCC 12 warns falsely about its own AVX-512 intrinsics.
  set_source_files_properties(lenet/cpu_engine.cpp PROPERTIES COMPILE_OPTIONS
    "-march=native;$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
endif()
if(STOKER_CUDA)
  target_sources(lenet_model PRIVATE lenet/cuda_engine.cu)
  target_compile_options(lenet_model PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  target_link_libraries(lenet_model PRIVATE CUDA::cublas CUDA::cudart)
else()
  target_sources(lenet_model PRIVATE lenet/without_cuda.cpp)
endif()

stoker_add_program(lenet
  SOURCES lenet/main.cpp lenet/report.cpp lenet/settings.cpp lenet/sources.cpp
  LIBRARIES lenet_model CLI11::CLI11)
# Parsing flags takes no time, and optimising CLI11 takes longer than the rest.
set_source_files_properties(lenet/settings.cpp PROPERTIES COMPILE_OPTIONS -O0)
stoker_test_example(lenet --device cpu --iterations 40 --least-accuracy 0.75)

if(MPI_CXX_FOUND)
  stoker_add_program(data_parallel
    SOURCES data_parallel/main.cpp data_parallel/checkpoint.cpp
    LIBRARIES lenet_model CLI11::CLI11 MPI::MPI_CXX)
  stoker_add_program(next_token
    SOURCES next_token/main.cpp data_parallel/checkpoint.cpp LIBRARIES CLI11::CLI11 MPI::MPI_CXX)
  target_include_directories(next_token PRIVATE .)
  target_compile_definitions(next_token PRIVATE STOKER_TEXTS="${PROJECT_SOURCE_DIR}")
endif()
