#pragma once

#include <string>
#include <vector>

#include "sources/hdf5/library/calls.hpp"
#include "sources/strided_array.hpp"

namespace stoker::hdf5 {

/// The most that a compressed chunk may unpack to, since it is unpacked whole.
inline constexpr std::size_t kLargestChunk = std::size_t{1} << 30;

/// How a file holds a set of samples. It has nothing of libhdf5's, and so needs no Turn.
struct StoredSet {
  std::string name;
  std::string place;       ///< The file and the set, for messages.
  ArrayLayout layout{};    ///< Its offset holds only if the set is `in_place`.
  bool converted = false;  ///< As ElementType's.
  bool in_place = false;
  Shape chunk{};                        ///< With the rows first. Empty unless it is chunked.
  std::vector<H5Z_filter_t> filters{};  ///< In the order of writing.
  bool needs_no_library = false;        ///< To unpack its chunks: at most shuffle and deflate.
  std::string storage{};                ///< A line for a description.
  std::string doubt{};

  [[nodiscard]] std::size_t row_bytes() const {
    return size_of(Field{"", layout.dtype, layout.shape});
  }
  [[nodiscard]] std::size_t chunk_bytes() const { return size_of(Field{"", layout.dtype, chunk}); }
};

// Both need a Turn, and may throw Damage.

/// Throws DataError unless the samples of `set` can be read.
StoredSet examine_set(hid_t set, std::string name, std::string place, std::size_t file_bytes);

/// For a listing: such as "120x4 f32", or "strings".
std::string summary_of(hid_t set);

}  // namespace stoker::hdf5
