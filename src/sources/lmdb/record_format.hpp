#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/locating_source.hpp"
#include "stoker/lmdb.hpp"

namespace stoker {

using Value = std::span<const std::byte>;

/// Where one record's sample goes: row `row` of `scratch` and of `addresses`.
struct Destination {
  const ColumnSet& scratch;
  Addresses addresses;
  std::size_t row;

  /// The field already lies at `bytes`.
  void refer(std::size_t field, const std::byte* bytes) const { addresses.of(field)[row] = bytes; }

  /// Room for the field to be decoded into.
  [[nodiscard]] std::byte* claim(std::size_t field) const {
    refer(field, scratch.at(field, row));
    return scratch.at(field, row);
  }
};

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

  /// Called from several threads at once.
  virtual void decode(std::string_view key, Value value, const Destination& to) const = 0;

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
