stoker_add_program(python_twin SOURCES twin.cpp)
target_compile_options(python_twin PRIVATE -O0)

function(stoker_add_package_test name module)
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -u -m pytest -q -p no:cacheprovider
                                ${CMAKE_CURRENT_SOURCE_DIR}/test_${module}.py)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;STOKER_BIN=$<TARGET_FILE_DIR:python_twin>")
endfunction()

# test_frameworks.py needs PyTorch, Keras or the like, and is for scripts/test-wheel.
foreach(module arrays epochs files guest lifetimes own_code same_bytes)
  stoker_add_package_test(package.${module} ${module})
endforeach()
if(STOKER_CUDA)
  stoker_add_package_test(gpu.package gpu)
  set_tests_properties(gpu.package PROPERTIES LABELS gpu SKIP_RETURN_CODE 5)
endif()
