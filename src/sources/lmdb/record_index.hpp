#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/messages.hpp"
#include "sources/lmdb/pages.hpp"
#include "sources/lmdb/record_format.hpp"

namespace stoker {

/// Where the samples of a database lie, in key order.
struct RecordIndex {
  /// In 16 bytes, so that few cache lines are missed in a shuffle.
  struct Entry {
    /// Added to the size of a value that is yet to be decoded. Labels have 32 bits.
    static constexpr std::int64_t kValue = std::int64_t{1} << 40;
    static constexpr std::int64_t kValueOnOwnPages = 2 * kValue;

    const std::byte* bytes;  ///< Of the field `data` if it is a sample, else of the value.
    std::int64_t number;     ///< The label if it is a sample.

    [[nodiscard]] bool is_sample() const { return number < kValue; }
    [[nodiscard]] Value value() const { return {bytes, static_cast<std::uint32_t>(number)}; }
  };

  std::vector<Entry> entries;
  std::vector<std::uint64_t> keys;  ///< The offset in the file, and in the low 16 bits the size.
  RecordFormat format;              ///< Of the first record.
  std::string notes;                ///< Lines for the description.
};

/// Reads the keys, and those values that lie beside them. Errors: DataError, also if there are no
/// records; OptionError.
RecordIndex index_records(const Pages& pages, const LmdbOptions& options);

/// For messages.
inline std::string place_of_record(const Pages& pages, std::int64_t row, std::string_view key) {
  return formatted("{}, key {} (sample {})", pages.name(), in_quotes(key), row);
}

}  // namespace stoker
