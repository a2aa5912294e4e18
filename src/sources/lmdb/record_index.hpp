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
  struct Entry {
    /// `sample`: `bytes` are those of the field `data`, and `number` is the label. Otherwise they
    /// are the value, and `number` is its size.
    enum class Kind : std::uint32_t { sample, value, value_on_own_pages };

    const std::byte* bytes;
    std::uint32_t number;
    Kind kind;
  };

  std::vector<Entry> entries;
  std::vector<std::uint64_t> keys;  ///< The offset in the file, and in the low 16 bits the size.
  RecordFormat format;              ///< Of the first record.
  std::string notes;                ///< Lines for the description.
};

/// Reads the keys, and those values that lie beside them. Errors: DataError, also if there are no
/// records; OptionError.
RecordIndex index_records(const Pages& pages, const LmdbOptions& options);

/// Calls `work`, and puts the record's place before what a DataError says.
template <class Work>
void at_record(const Pages& pages, std::int64_t row, std::string_view key, const Work& work) {
  try {
    work();
  } catch (const DataError& error) {
    throw data_error("{}, key {} (sample {}): {}", pages.name(), in_quotes(key), row, error);
  }
}

}  // namespace stoker
