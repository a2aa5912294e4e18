#include "sources/hdf5/superblock.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

namespace stoker::hdf5 {
namespace {

constexpr std::string_view kSignature = "\x89HDF\r\n\x1a\n";

template <class IsAt>
bool search(std::size_t size, const IsAt& is_at) {
  for (std::size_t offset = 0; offset <= kLargestUserBlock && offset + kSignature.size() <= size;
       offset = std::max<std::size_t>(512, 2 * offset)) {
    if (is_at(offset)) return true;
  }
  return false;
}

}  // namespace

bool has_signature(std::string_view start) {
  return search(start.size(),
                [&](std::size_t offset) { return start.substr(offset).starts_with(kSignature); });
}

bool has_signature(const File& file) {
  return search(file.size(), [&](std::size_t offset) {
    std::array<char, kSignature.size()> found{};
    return pread(file.descriptor(), found.data(), found.size(), static_cast<off_t>(offset)) > 0 &&
           std::ranges::equal(found, kSignature);
  });
}

}  // namespace stoker::hdf5
