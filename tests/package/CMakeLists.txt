# Somebody else's project; see scripts/test-packages.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
if(AS_CUDA)
  enable_language(CUDA)
  set_source_files_properties(main.cpp PROPERTIES LANGUAGE CUDA)
endif()

if(STOKER_URL)
  include(FetchContent)
  FetchContent_Declare(stoker GIT_REPOSITORY ${STOKER_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(stoker)
else()
  find_package(stoker 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE stoker::stoker)
