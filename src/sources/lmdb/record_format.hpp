#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/row_refs.hpp"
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
  /// Answers for the first row of `to`. Called from several threads at once.
  std::function<void(std::string_view key, Value value, const RowRefs& to)> decode;
  /// If set: what `decode` would give, if that is such a sample. Nothing for a bad record.
  std::function<std::optional<SampleInPlace>(Value value)> find_in_place{};
};

/// Goes by `options` and the first record.
RecordFormat choose_record_format(Value first, const LmdbOptions& options);
// These return nothing if `first` is not of their kind.
std::optional<RecordFormat> datum_format(Value first, const LmdbOptions& options);
std::optional<RecordFormat> tensor_protos_format(Value first, const LmdbOptions& options);

/// The field `data`, stored as `dtype` and `shape` and reshaped as `options` ask.
Field data_field(DType dtype, const Shape& shape, const LmdbOptions& options);

}  // namespace stoker
