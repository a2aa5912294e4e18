#pragma once

#include <cstddef>
#include <string_view>

#include "io/file.hpp"

// An HDF5 file has its signature at byte 0, or after a user block of 512, 1024, 2048, ... bytes.
namespace stoker::hdf5 {

inline constexpr std::size_t kLargestUserBlock = std::size_t{1} << 30;

/// `start` is a file, or as much of its start as is at hand.
bool has_signature(std::string_view start);

/// Of a regular file, whose position stays as it is.
bool has_signature(const File& file);

}  // namespace stoker::hdf5
