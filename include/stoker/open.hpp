#pragma once

#include <filesystem>

#include "stoker/cifar.hpp"
#include "stoker/csv.hpp"
#include "stoker/dataset.hpp"
#include "stoker/export.hpp"
#include "stoker/hdf5.hpp"
#include "stoker/lmdb.hpp"
#include "stoker/numpy.hpp"
#include "stoker/pictures.hpp"
#include "stoker/table.hpp"

namespace stoker {

/// Only the member for the format that is found has any effect.
struct OpenOptions {
  CsvOptions csv{};
  LmdbOptions lmdb{};
  NpzOptions npz{};
  CifarOptions cifar{};
  PictureOptions pictures{};
  TarOptions tar{};
  Hdf5Options hdf5{};
  TableOptions table{};

  /// Sets `table.stream`, and takes all but Parquet and Arrow for text to open as by `stream_csv`.
  bool stream = false;
};

/// Opens text, LMDB, IDX, npy, npz, CIFAR, pictures, tar shards, token files, HDF5, Parquet or
/// Arrow, going by content and not by name.
/// "-" is standard input. Text from a pipe is streamed, unless its class names or
/// vocabularies have to be found first. Text is a list of pictures if it starts with a "name label"
/// line or `pictures.root` is set. Errors: those of the format; DataError that says what any other
/// file seems to be.
[[nodiscard]] STOKER_API Dataset open(const std::filesystem::path& path,
                                      const OpenOptions& options = {});

}  // namespace stoker
