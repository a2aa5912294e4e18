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

/// Only the member for the format that is found has any effect. So that none is missed unawares, it
/// is an OptionError to choose columns only in `csv` for a table, or only in `table` for text, and
/// to set `pictures` alone for pictures that lie in tar shards or a table.
struct OpenOptions {
  CsvOptions csv{};           ///< For text.
  LmdbOptions lmdb{};         ///< For an LMDB database.
  NpzOptions npz{};           ///< For an npz file.
  CifarOptions cifar{};       ///< For a CIFAR file.
  PictureOptions pictures{};  ///< For a folder or list of pictures, or one.
  TarOptions tar{};           ///< For WebDataset shards.
  Hdf5Options hdf5{};         ///< For an HDF5 file, or a list of them.
  TableOptions table{};       ///< For Parquet and Arrow.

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
