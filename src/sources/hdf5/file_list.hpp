#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "io/input_file.hpp"

// Caffe's list of HDF5 files: text with one name on each line.
namespace stoker::hdf5 {

inline constexpr std::size_t kLongestLine = 4096;
inline constexpr std::size_t kLargestList = std::size_t{16} << 20;
/// Each is mapped, and Linux allows a process 65,530 mappings unless told otherwise.
inline constexpr std::size_t kMostFiles = 50'000;

struct ListedFile {
  std::string name;
  std::int64_t line;
};

/// Whether the first name in the text `file` ends as an HDF5 file's does, or leads to one.
bool starts_as_list(InputFile& file);

/// At least one. Opens none of them. Errors: DataError.
std::vector<ListedFile> parse_list(InputFile& file);

/// Where a relative name may start from: the list's folder, and then, as in Caffe, the working one.
std::vector<std::filesystem::path> folders_for(const InputFile& list);

}  // namespace stoker::hdf5
