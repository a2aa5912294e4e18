#pragma once

#include <stdexcept>

#include "stoker/export.hpp"

namespace stoker {

/// The base of all of Stoker's errors. Messages name the place, the cause and the remedy; their
/// wording may change between releases. What a user's own source throws is passed on unchanged.
class STOKER_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file, record or saved state is missing, malformed or cannot be written.
class STOKER_API DataError : public Error {
 public:
  using Error::Error;
};

/// An option or argument is impossible, or does not suit the data.
class STOKER_API OptionError : public Error {
 public:
  using Error::Error;
};

/// A GPU is absent, memory ran out, or a CUDA call failed.
class STOKER_API DeviceError : public Error {
 public:
  using Error::Error;
};

}  // namespace stoker
