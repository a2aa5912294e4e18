#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/row_refs.hpp"
#include "sources/lmdb/picture_decoder.hpp"
#include "stoker/lmdb.hpp"

namespace stoker {

using Value = std::span<const std::byte>;

/// A record whose `data` needs no decoding.
struct SampleInPlace {
  const std::byte* data;
  std::int64_t label;
};

/// One kind of record, with the schema of the database's first.
/// Errors: a DataError that says what is wrong; the caller adds the database and the key.
struct RecordFormat {
  Schema schema;
  std::string name;
  /// Answers for the first row of `to`. Called from several threads at once. It may give a bad row
  /// its fault rather than throw, which takes as long as reading dozens of raw records.
  std::function<void(std::string_view key, Value value, const RowRefs& to)> decode;
  /// If set: what `decode` would give, if that is such a sample. Nothing for a bad record.
  std::function<std::optional<SampleInPlace>(Value value)> find_in_place{};
  std::string doubt{};  ///< For a doubt_line, after the database's name; or empty.
  bool decodes_pictures = false;
};

/// Goes by `options` and the first record.
RecordFormat choose_record_format(Value first, const LmdbOptions& options);

/// Whether a record only counts or lists the others, as many scripts add one to do.
bool is_bookkeeping(std::string_view key, Value value);

// These return nothing if `first` is not of their kind.
std::optional<RecordFormat> datum_format(Value first, const LmdbOptions& options);
std::optional<RecordFormat> tensor_protos_format(Value first, const LmdbOptions& options);

/// `format`, whose field `data` comes from `decoder`.
RecordFormat with_pictures(RecordFormat format, const PictureDecoder& decoder);

/// The field `data`, stored as `dtype` and `shape` and reshaped as `options` ask.
Field data_field(DType dtype, const Shape& shape, const LmdbOptions& options);

}  // namespace stoker
