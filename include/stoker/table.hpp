#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stoker/csv.hpp"
#include "stoker/dataset.hpp"
#include "stoker/export.hpp"
#include "stoker/pictures.hpp"
#include "stoker/progress.hpp"

struct ArrowArrayStream;  // of the Arrow C stream interface

/// @file
/// Tables with typed columns. Their fields are `data`, `categories` and `label`, as far as they
/// have columns for them. A cell that is null or does not fit its field makes a bad row.

namespace stoker {

/// Which columns make which field. These mean what they do in CsvOptions, and come in its order.
struct TableOptions {
  /// If unset, the column named label, class or target, else the last. Whole numbers become i64,
  /// text the number of its class, and real numbers `target_dtype`.
  LabelColumn label{};

  std::optional<DType> dtype{};  ///< Of `data`. If unset, f32; a sequence keeps its own.
  /// Of one sample's `data`; flat if empty. With it, a column of lists is no sequence.
  Shape shape{};
  /// Numbers text labels from 0. If empty, the names that are found, sorted.
  std::vector<std::string> classes{};
  std::vector<Column> skip{};  ///< Columns to leave out; none if empty.
  /// Stands in for nulls and NaN, and makes a null sequence empty. If unset, a null is a bad row.
  std::optional<double> missing{};
  std::optional<DType> label_dtype{};  ///< If unset, i64 for classes, else `target_dtype`.
  DType target_dtype = DType::f32;     ///< Of labels that are real numbers.

  Progress progress{};  ///< If set, hears of the rows that have been decoded.

  /// Numbers, or lists of one length. On its own, a column of lists is a sequence field, and one of
  /// Hugging Face pictures a picture field. If empty: all the others, except a pandas index.
  std::vector<Column> data{};
  /// The columns of the field `categories` (i32), in this order; no such field if empty.
  std::vector<Column> categorical{};
  /// One for each of `categorical`. If empty, the names that are found, sorted.
  std::vector<std::vector<std::string>> vocabularies{};

  /// For a column of pictures; RGB if unset. `root` is what their paths start from, if not the
  /// table's folder. Set `classes` and `progress` in this struct, and not there.
  PictureOptions pictures{};

  /// Whether to decode rows as they are read, forwards only and with no size, rather than all now.
  /// If unset: only if they would take over half of the machine's memory, or more than is free.
  std::optional<bool> stream{};
};

/// Opens a Parquet file, a folder of parts, or a pattern such as "train-{0..3}.parquet", and
/// decodes the chosen columns on all cores. The files must not change while the Dataset lives.
/// Errors: DataError, also if Stoker was built without Apache Arrow; OptionError; DeviceError if
///   `stream` is false and the rows do not fit. A bad row throws only when it is read.
[[nodiscard]] STOKER_API Dataset open_parquet(const std::filesystem::path& path,
                                              const TableOptions& options = {});

/// The same for Arrow IPC files (Feather 2) and streams, and for a folder from Hugging Face's
/// `save_to_disk`. Sequences and pictures that are not compressed are read where they lie.
[[nodiscard]] STOKER_API Dataset open_arrow(const std::filesystem::path& path,
                                            const TableOptions& options = {});

/// The same for record batches from any producer. It needs no Arrow library.
/// Ownership: takes over `*stream` and marks it released, even if it throws. All values are copied,
///   and the producer is released before this returns, unless the Dataset has no size. Such a one
///   can be read only once, and needs `classes` and `vocabularies` for its text.
/// Threading: the producer is called by one thread at a time, which may be a loader's worker.
[[nodiscard]] STOKER_API Dataset from_arrow(ArrowArrayStream* stream,
                                            const TableOptions& options = {});

}  // namespace stoker
