#pragma once

#include <string>
#include <string_view>

#include "io/input_file.hpp"

namespace stoker {

/// What the first bytes of a file or record show it to be.
enum class Format { text, lmdb, idx, npy, zip, jpeg, png, pickle, foreign, unknown };

struct Signature {
  Format format;
  std::string_view what;    ///< Such as "an HDF5 file".
  std::string_view remedy;  ///< How to get at its data.
};

Signature signature_of(std::string_view head);

/// Throws a DataError that says that `file` is not `expected`, and what it seems to be.
[[noreturn]] void refuse_format(InputFile& file, std::string_view expected);

/// By its byte-order mark, or else by where its zero bytes are, or else "utf-8".
std::string encoding_of(std::string_view head);

}  // namespace stoker
