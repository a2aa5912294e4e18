# Gives one of this project's targets its language level, warnings and sanitizers. All of it is
# private, so nothing reaches a project that links Stoker.
function(stoker_configure target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF
    CUDA_STANDARD 20 CUDA_STANDARD_REQUIRED ON
    COMPILE_WARNING_AS_ERROR ${STOKER_WARNINGS_AS_ERRORS})
  set(warnings -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    list(APPEND warnings -Wno-restrict)  # GCC bug 105651 flags every "text" + std::string
  endif()
  list(JOIN warnings "," host_warnings)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wpedantic>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${host_warnings};--expt-relaxed-constexpr>"
    # Source lines make device code several times larger.
    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<CONFIG:Debug,RelWithDebInfo>>:-lineinfo>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all;-Wno-deprecated-gpu-targets>")
  if(STOKER_SANITIZE)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${STOKER_SANITIZE};-fno-sanitize-recover=all>")
    target_link_options(${target} PUBLIC -fsanitize=${STOKER_SANITIZE})
  endif()
endfunction()

# A program of this project's, linked to the library and to any further libraries named.
function(stoker_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE stoker::stoker ${arg_LIBRARIES})
  stoker_configure(${name})
endfunction()
