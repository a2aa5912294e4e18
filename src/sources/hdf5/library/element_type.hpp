#pragma once

#include <string_view>

#include "sources/hdf5/library/calls.hpp"
#include "stoker/schema.hpp"

namespace stoker::hdf5 {

/// What the elements of a set are to Stoker.
struct ElementType {
  DType dtype{};
  bool swapped = false;        ///< Big-endian.
  bool converted = false;      ///< Integers of an odd width, which only libhdf5 can read.
  std::string_view instead{};  ///< If they cannot be read, what they are, such as "strings".
  std::string_view remedy{};
};

// Both need a Turn.
ElementType element_type_of(hid_t type);
/// libhdf5's own little-endian type for an integer DType.
hid_t integer_type(DType dtype);

}  // namespace stoker::hdf5
