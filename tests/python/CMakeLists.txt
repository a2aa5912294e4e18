# The first python3 on the PATH need not be the one that the system's packages are for.
function(stoker_has_test_modules result python)
  execute_process(COMMAND ${python} -c "import google.protobuf, lmdb, numpy, PIL, pytest"
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(STOKER_TEST_PYTHON python3 VALIDATOR stoker_has_test_modules)
if(NOT STOKER_TEST_PYTHON)
  message(WARNING "The command's tests are left out: they need Python with pytest, NumPy, Pillow, "
                  "lmdb and protobuf.")
  return()
endif()

function(stoker_add_python_test name module)
  add_test(NAME ${name} COMMAND ${STOKER_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider
                                ${CMAKE_CURRENT_SOURCE_DIR}/test_${module}.py ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "STOKER_BIN=$<TARGET_FILE_DIR:stoker_cli>;MPIEXEC=${MPIEXEC_EXECUTABLE}")
endfunction()

stoker_add_python_test(python.bad_rows bad_rows)
stoker_add_python_test(python.command command)
stoker_add_python_test(python.doubts doubts)
stoker_add_python_test(python.encodings encodings)
stoker_add_python_test(python.interchange interchange)
stoker_add_python_test(python.interrupts interrupts)
stoker_add_python_test(python.picture_sets picture_sets)
stoker_add_python_test(python.tokens tokens)
stoker_add_python_test(python.zip zip)
if(STOKER_PICTURES)
  stoker_add_python_test(python.pictures pictures)
  stoker_add_python_test(python.picture_files picture_files)
  stoker_add_python_test(python.released_pictures released_pictures)
endif()
if(STOKER_HDF5)
  stoker_add_python_test(python.hdf5 hdf5)
endif()
if(STOKER_SANITIZE)
  return()  # the rest cap memory, or load the library into Python
endif()

stoker_add_python_test(python.limits limits)
stoker_add_python_test(python.large_samples large_samples)
stoker_add_python_test(python.downloads downloads)

add_library(dlpack_bridge MODULE dlpack_bridge.cpp)
stoker_configure(dlpack_bridge)
target_link_libraries(dlpack_bridge PRIVATE stoker::stoker)
target_include_directories(dlpack_bridge SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
set_target_properties(dlpack_bridge PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:stoker_cli>)
stoker_add_python_test(python.dlpack dlpack)

if(TARGET next_token)
  stoker_add_python_test(example.next_token next_token)
endif()
if(TARGET data_parallel)
  stoker_add_python_test(example.data_parallel data_parallel -k "not gpus")
  if(STOKER_CUDA)
    stoker_add_python_test(gpu.data_parallel data_parallel -k gpus)
    set_tests_properties(gpu.data_parallel PROPERTIES
      LABELS gpu SKIP_REGULAR_EXPRESSION "1 skipped")
  endif()
endif()
