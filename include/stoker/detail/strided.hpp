#pragma once

#include <cstring>
#include <memory>
#include <utility>

#include "stoker/arrays.hpp"
#include "stoker/error.hpp"

// What the adapters share. Not part of the API.
namespace stoker::detail {

/// Another library's array in host memory, with samples along its first axis.
struct Strided {
  DType dtype{};
  const void* start = nullptr;
  Shape extents;
  Shape strides;  ///< In elements.
  std::shared_ptr<const void> owner;
};

/// Errors: OptionError for a single number; DataError if it is empty.
STOKER_API Dataset from_strided(std::string name, Strided array);

}  // namespace stoker::detail
