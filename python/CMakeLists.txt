# The package is put together in the build folder, where PYTHONPATH can name this folder. pip
# installs the same, with the library and the command beside it.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3 CONFIG REQUIRED)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(stoker_python STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
stoker_configure(stoker_python)
set_target_properties(stoker_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY stoker UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(stoker_python PRIVATE stoker::stoker)
target_include_directories(stoker_python SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_compile_definitions(stoker_python PRIVATE STOKER_VERSION="${PROJECT_VERSION}")

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} stoker/*.py)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stoker)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/bin/stoker ${CMAKE_CURRENT_BINARY_DIR}/stoker/stoker SYMBOLIC)

if(STOKER_BUILD_TESTS)
  add_subdirectory(tests)
endif()

if(SKBUILD)
  # A wheel holds no links, so the library has one name.
  set_property(TARGET stoker PROPERTY VERSION)
  set_property(TARGET stoker PROPERTY SOVERSION)
  set_target_properties(stoker stoker_cli stoker_python PROPERTIES
    INSTALL_RPATH "$ORIGIN;${stoker_arrow_dir}" INSTALL_RPATH_USE_LINK_PATH ON)
  set_target_properties(stoker PROPERTIES OUTPUT_NAME stoker-python)
  install(TARGETS stoker stoker_cli stoker_python DESTINATION stoker)
endif()
