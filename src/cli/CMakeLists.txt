find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(PNG REQUIRED)

stoker_add_program(stoker_cli
  SOURCES bench.cpp canvas.cpp cat.cpp convert.cpp devices.cpp flags.cpp info.cpp input.cpp
          interrupt.cpp main.cpp output.cpp picture_summary.cpp show.cpp source.cpp summary.cpp
  LIBRARIES CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json PNG::PNG)
set_target_properties(stoker_cli PROPERTIES OUTPUT_NAME stoker)
target_include_directories(stoker_cli PRIVATE ..)
target_compile_definitions(stoker_cli PRIVATE STOKER_VERSION="${PROJECT_VERSION}")
# Parsing flags takes no time, and optimising CLI11 takes most of a minute.
set_source_files_properties(flags.cpp main.cpp PROPERTIES COMPILE_OPTIONS -O0)
