find_package(benchmark REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(LMDB REQUIRED)

stoker_add_program(loader_benchmark SOURCES loader_benchmark.cpp LIBRARIES benchmark::benchmark)
stoker_add_program(neighbours SOURCES neighbours.cpp LIBRARIES Eigen3::Eigen)
stoker_add_program(scaling SOURCES scaling.cpp)
stoker_add_program(cold SOURCES cold.cpp)
stoker_add_program(features SOURCES features.cpp)
stoker_add_program(sequences SOURCES sequences.cpp)

add_library(epoch_timer STATIC peers/epoch_timer.cpp)
stoker_configure(epoch_timer)
foreach(kind stoker stream cached)
  stoker_add_program(${kind}_epochs SOURCES peers/stoker_epochs.cpp LIBRARIES epoch_timer)
  target_compile_definitions(${kind}_epochs PRIVATE
    STOKER_STREAMS_TEXT=$<STREQUAL:${kind},stream> STOKER_CACHES=$<STREQUAL:${kind},cached>)
endforeach()
stoker_add_program(bare_epochs SOURCES peers/bare_epochs.cpp LIBRARIES epoch_timer LMDB::LMDB)
target_compile_options(bare_epochs PRIVATE -march=native)
if(TARGET LibTorch::LibTorch)
  stoker_add_program(libtorch_epochs
    SOURCES peers/libtorch_epochs.cpp LIBRARIES epoch_timer LibTorch::LibTorch)
endif()

if(STOKER_CUDA AND STOKER_BUILD_EXAMPLES)
  stoker_add_program(gpu_ceilings SOURCES gpu/ceilings.cpp LIBRARIES lenet_model CUDA::cudart)
endif()
