#pragma once

#include "io/input_file.hpp"
#include "stoker/open.hpp"

// The formats, for a file that is open already. A pipe cannot be opened a second time.
namespace stoker {

Dataset read_idx(InputFile& file, bool add_channel);
Dataset read_npy(InputFile& file);
Dataset read_npz(InputFile& file, const NpzOptions& options);
Dataset read_cifar(InputFile& file, const CifarOptions& options);

/// Whether `file` has an IDX header that agrees with its size, as far as that is known.
bool looks_like_idx(InputFile& file);

/// Whether the size and first labels of `file` are those of CIFAR. It has no signature.
bool looks_like_cifar(InputFile& file);

/// Indexed if it is a file or has class names to be found, else streamed.
Dataset read_text(InputFile file, const CsvOptions& options);

}  // namespace stoker
