// The search for HDF5's signature, and Caffe's list of files. libhdf5 itself is left out.
#include "harness.hpp"
#include "sources/hdf5/file_list.hpp"
#include "sources/hdf5/hdf5.hpp"
#include "sources/hdf5/superblock.hpp"

void stoker::fuzz::examine(std::string_view input) {
  InputFile file(as_file(input));
  require(hdf5::has_signature(file.file()) == hdf5::has_signature(input));
  static_cast<void>(is_hdf5(file));
  const std::vector<hdf5::ListedFile> files = hdf5::parse_list(file);
  require(!files.empty() && files.size() <= hdf5::kMostFiles);
  std::int64_t last_line = 0;
  for (const auto& [name, line] : files) {
    require(!name.empty() && name.size() <= hdf5::kLongestLine && line > last_line);
    require(name.find_first_of(std::string_view("\0\r\n", 3)) == std::string::npos);
    last_line = line;
  }
}
