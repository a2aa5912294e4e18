#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stoker/dataset.hpp"
#include "stoker/export.hpp"
#include "stoker/pictures.hpp"
#include "stoker/progress.hpp"
#include "stoker/write_options.hpp"

namespace stoker {

/// For open_lmdb.
struct LmdbOptions {
  /// A named sub-database. If unset: the main one, or the only named one if the main has no
  /// records.
  std::string database{};

  /// Of `data`; that of the first record if unset. JPEGs and PNGs are resized to it, given as
  /// `{channels, height, width}` with 1 or 3 channels. Other records are only reshaped.
  /// Setting it also admits values that are bare picture files; those have no label.
  Shape shape{};

  /// What the bytes in a Datum's `data` are, if there are more of them than its shape has values;
  /// u8 if unset.
  std::optional<DType> dtype{};

  /// Decodes pictures to blue, green, red, as Caffe does, rather than to red, green, blue.
  bool bgr = false;

  /// Only the records whose key this accepts are samples; all if unset. Called while opening.
  std::function<bool(std::string_view key)> key_filter{};

  Schema schema{};  ///< The fields that `decoder` writes; empty without one.

  /// For records of any other type: writes every byte of one sample to `out`. It is called from
  /// several threads at once, and `value` has no alignment. If unset, the records are Caffe's.
  std::function<void(std::string_view key, std::span<const std::byte> value, Columns out)>
      decoder{};

  Progress progress{};  ///< If set, hears of the records that have been indexed.

  /// If set, encoded pictures keep their own sizes, and are read as by open_pictures. Not with
  /// `shape`. It also admits bare picture files. Those that write_lmdb has stored need neither.
  std::optional<Pixels> pixels{};
};

/// Opens a database of Caffe Datums or Caffe2 TensorProtos, as a folder or a single file, and
/// indexes it in key order. It takes no lock and writes nothing, so nobody may write to the
/// database while the Dataset lives.
/// Errors: DataError and OptionError. A bad record after the first throws only when it is read.
[[nodiscard]] STOKER_API Dataset open_lmdb(const std::filesystem::path& path,
                                           const LmdbOptions& options = {});

/// Writes a folder of Caffe Datums. `data` may have up to three dimensions and is stored as bytes
/// if it is u8, else as floats. `label`, if there is one, must be one 32-bit integer. RGB pictures
/// of any sizes are stored encoded, as their files are.
STOKER_API void write_lmdb(const Dataset& data, const std::filesystem::path& path,
                           const WriteOptions& options = {});

/// The values of Caffe's `mean.binaryproto`, for Transform::mean. Errors: DataError.
[[nodiscard]] STOKER_API std::vector<double> read_caffe_mean(const std::filesystem::path& path);

}  // namespace stoker
