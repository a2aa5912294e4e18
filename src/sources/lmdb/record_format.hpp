#pragma once

#include <cstddef>
#include <memory>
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
class RecordFormat {
 public:
  virtual ~RecordFormat() = default;

  /// Answers for the first row of `to`. Called from several threads at once.
  virtual void decode(std::string_view key, Value value, const RowRefs& to) const = 0;

  /// What `decode` would give, if that is such a sample. Nothing for a bad record.
  [[nodiscard]] virtual std::optional<SampleInPlace> find_in_place(Value /*value*/) const {
    return std::nullopt;
  }

  Schema schema;
  std::string name;
  bool cheap = false;
};

/// Goes by `options` and the first record.
std::unique_ptr<RecordFormat> choose_record_format(Value first, const LmdbOptions& options);

// These return null if `first` is not of their kind.
std::unique_ptr<RecordFormat> datum_format(Value first, const LmdbOptions& options);
std::unique_ptr<RecordFormat> tensor_protos_format(Value first, const LmdbOptions& options);

/// The field `data`, stored as `dtype` and `shape` and reshaped as `options` ask.
Field data_field(DType dtype, const Shape& shape, const LmdbOptions& options);

}  // namespace stoker
