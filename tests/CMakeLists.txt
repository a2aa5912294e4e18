find_package(GTest REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)
include(GoogleTest)

# Most of a test's build goes on GoogleTest's headers and on optimising its macros.
function(stoker_configure_test target)
  stoker_configure(${target})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
endfunction()

function(stoker_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE test_support ${arg_LIBRARIES})
  stoker_configure_test(${name})
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER support_sources EXCLUDE REGEX "late_backend")  # it is made of the library's insides
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC stoker::stoker GTest::gmock)
stoker_configure_test(test_support)
target_compile_options(test_support PRIVATE -O1)  # the naive models take most of the time

file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(FILTER host_sources EXCLUDE REGEX "^(driver|examples|gpu)/|/(jpeg|resources|torch)_test")
if(NOT STOKER_HDF5)
  list(FILTER host_sources EXCLUDE REGEX "/hdf5_test")
endif()
stoker_add_tests(host_tests SOURCES ${host_sources} support/late_backend.cpp
  LIBRARIES stoker_objects Eigen3::Eigen GTest::gmock_main)
if(STOKER_PICTURES)
  target_sources(host_tests PRIVATE pictures/jpeg_test.cpp)
endif()
target_include_directories(host_tests SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_compile_definitions(host_tests PRIVATE STOKER_TEST_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
gtest_discover_tests(host_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

# These replace operator new, as the sanitizers do.
if(NOT STOKER_SANITIZE)
  stoker_add_tests(resource_tests SOURCES loader/resources_test.cpp LIBRARIES GTest::gmock_main)
  gtest_discover_tests(resource_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endif()

if(STOKER_BUILD_EXAMPLES)
  stoker_add_tests(lenet_tests
    SOURCES examples/lenet_test.cpp LIBRARIES lenet_model GTest::gmock_main)
  add_test(NAME LeNet.Gradient COMMAND lenet_tests)
endif()

if(STOKER_CUDA)
  stoker_add_tests(gpu_tests
    SOURCES gpu/batches_test.cpp gpu/counters_test.cpp gpu/devices_test.cpp gpu/files_test.cpp
            gpu/graph_test.cpp gpu/integrated_test.cpp gpu/main.cpp gpu/memory_test.cpp
            gpu/pictures_test.cpp gpu/profile_test.cpp gpu/property_test.cpp gpu/sequences_test.cpp
            gpu/sharing_test.cpp gpu/streams_test.cpp
    LIBRARIES CUDA::cudart ${CMAKE_DL_LIBS})
  target_include_directories(gpu_tests SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
  set(suites GpuBatches GpuDevices GpuFiles GpuGraph GpuIntegrated GpuMemory GpuPictures
             GpuRandomStacks GpuSequences GpuSharing GpuStreams Simulated SimulatedRank)
  if(STOKER_BUILD_EXAMPLES)
    target_sources(gpu_tests PRIVATE gpu/lenet_test.cpp)
    target_link_libraries(gpu_tests PRIVATE lenet_model)
    list(APPEND suites GpuLeNet)
  endif()
  add_subdirectory(driver)
  foreach(suite IN LISTS suites)
    add_test(NAME gpu.${suite} COMMAND gpu_tests --gtest_filter=${suite}.*)
    set_tests_properties(gpu.${suite} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
  endforeach()
endif()

if(TARGET LibTorch::LibTorch)
  stoker_add_tests(torch_tests
    SOURCES adapters/torch_test.cpp LIBRARIES LibTorch::LibTorch GTest::gmock_main)
  add_test(NAME torch.adapter COMMAND torch_tests)
endif()

add_subdirectory(docs)
if(STOKER_BUILD_CLI)
  add_subdirectory(python)
endif()
