#pragma once

#include "values.hpp"

// The package's dataclasses and keywords as Stoker's structs, under the same names.
namespace stoker::python {

void read(const Given& given, Field& out);
void read(const Given& given, Resize& out);
void read(const Given& given, Crop& out);
void read(const Given& given, Padding& out);
void read(const Given& given, Transform& out);
void read(const Given& given, Shard& out);

/// For every format at once. The caller refuses what has no meaning for the one that is opened.
OpenOptions open_options(const Keywords& given);

LoaderOptions loader_options(const Keywords& given);

/// From the number that Python knows it by.
inline StreamView stream_at(std::uintptr_t handle) {
  return reinterpret_cast<CUstream_st*>(handle);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace stoker::python
