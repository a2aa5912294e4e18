#pragma once

#include <array>
#include <string>
#include <string_view>

#include "io/input_file.hpp"
#include "stoker/open.hpp"

namespace stoker {

/// What the first bytes of a file or record show it to be.
enum class Format {
  text,
  lmdb,
  idx,
  npy,
  zip,
  picture,
  tar,
  tokens,
  parquet,
  arrow,
  pickle,
  foreign,
  unknown
};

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

// The formats, for a file that is open already. A pipe cannot be opened a second time.
Dataset read_idx(InputFile file, bool add_channel);
Dataset read_npy(InputFile file);
Dataset read_npz(InputFile file, const NpzOptions& options);
Dataset read_cifar(InputFile file, const CifarOptions& options);
Dataset read_tar(InputFile file, const TarOptions& options);

bool is_picture(InputFile& file);

/// Whether `file` has an IDX header that agrees with its size, as far as that is known.
bool looks_like_idx(InputFile& file);

/// Whether the size and first labels of `file` are those of CIFAR. It has no signature.
bool looks_like_cifar(InputFile& file);

/// Indexed if it is a file or has names to be found, else streamed.
Dataset read_text(InputFile file, const CsvOptions& options);
Dataset read_text_forwards(InputFile file, const CsvOptions& options);

/// An element type of IDX, and the third byte of a file that holds it.
struct IdxType {
  char code;
  DType dtype;
};

inline constexpr std::array<IdxType, 6> kIdxTypes = {{{0x08, DType::u8},
                                                      {0x09, DType::i8},
                                                      {0x0b, DType::i16},
                                                      {0x0c, DType::i32},
                                                      {0x0d, DType::f32},
                                                      {0x0e, DType::f64}}};

}  // namespace stoker
