# Finds Apache Arrow and Parquet, for Stoker and for those who link its static library. If they are
# there, stoker::arrow has what to link and stoker_arrow_runtime is set if it is conda's.
find_package(Parquet CONFIG QUIET)
if(TARGET Parquet::parquet_shared AND Parquet_VERSION VERSION_GREATER_EQUAL 21)
  get_target_property(stoker_arrow_dir Parquet::parquet_shared LOCATION)
  get_filename_component(stoker_arrow_dir ${stoker_arrow_dir} DIRECTORY)
  # conda-forge's build needs the C++ library beside it, which may be newer than the compiler's.
  set(stoker_arrow_runtime "")
  if(EXISTS ${stoker_arrow_dir}/../conda-meta AND EXISTS ${stoker_arrow_dir}/libstdc++.so.6)
    set(stoker_arrow_runtime ${stoker_arrow_dir}/libstdc++.so.6)
  endif()
  if(NOT TARGET stoker::arrow)
    add_library(stoker::arrow INTERFACE IMPORTED)
    target_link_libraries(stoker::arrow INTERFACE
      $<LINK_ONLY:Parquet::parquet_shared> ${stoker_arrow_runtime})
  endif()
endif()
