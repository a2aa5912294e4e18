# The manual's `cpp` blocks that are not whole programs are compiled inside one function.
set(code "")
file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page IN LISTS pages)
  file(READ ${page} rest)
  while(rest MATCHES "```cpp\n([^`]*)```(.*)")
    set(block "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
    if(NOT block MATCHES "int main\\(")
      string(APPEND code "{\n${block}}\n")
    endif()
  endwhile()
endforeach()
if(code STREQUAL "")
  message(FATAL_ERROR "The manual has no code to compile.")
endif()
file(CONFIGURE OUTPUT documented.cpp @ONLY CONTENT "#include <iostream>
#include <stoker/stoker.hpp>
void manual(const stoker::Dataset& data, stoker::Loader& loader) {
${code}}\n")

add_library(documented OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/documented.cpp)
target_link_libraries(documented PRIVATE stoker::stoker)
stoker_configure(documented)
set_target_properties(documented PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME docs.compile COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target documented)

# The whole programs run against this build, installed. Those with PyTorch are for scripts/test-wheel.
if(NOT (STOKER_BUILD_PYTHON AND STOKER_INSTALL))
  return()
endif()
function(stoker_add_docs_test name kinds)
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider
                                ${CMAKE_CURRENT_SOURCE_DIR}/test_programs.py -k ${kinds})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;STOKER_BUILD=${PROJECT_BINARY_DIR}")
endfunction()
stoker_add_docs_test(docs.programs "not (with_torch or with_cuda)")
if(STOKER_CUDA)
  stoker_add_docs_test(gpu.docs with_cuda)
  set_tests_properties(gpu.docs PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION "skipped")
endif()
