#pragma once

#include <cstdint>
#include <vector>

#include "sources/hdf5/library/stored_set.hpp"

namespace stoker::hdf5 {

/// Reads consecutive rows of a set that is not in place.
/// Threading: any number of threads at once, none of which holds the Turn.
class SetReader {
 public:
  SetReader(SharedBytes contents, StoredSet set)
      : contents_(std::move(contents)), set_(std::move(set)) {}
  ~SetReader();
  SetReader(const SetReader&) = delete;
  SetReader& operator=(const SetReader&) = delete;

  [[nodiscard]] const StoredSet& set() const { return set_; }
  [[nodiscard]] const StoredFile* file() const { return contents_.file; }

  /// Packs the rows [first, first + count) into `out`, little-endian. If the set is chunked, they
  /// must share their chunks. Errors: Damage, or StorageError if the rows are not to blame.
  void read(std::int64_t first, std::int64_t count, std::byte* out) const;

 private:
  [[nodiscard]] bool takes_whole_chunks(std::int64_t rows) const;
  void read_through_library(std::int64_t first, std::int64_t count, std::byte* out) const;
  /// Outside the Turn, so that workers do it side by side. False if a chunk was not found.
  bool unpack_chunks(std::int64_t first, std::int64_t count, std::byte* out) const;
  /// Returns which filters were skipped for it, or nothing if it was not found.
  std::optional<std::uint32_t> fetch_chunk(const Shape& corner, std::vector<std::byte>& out) const;

  // These need the Turn.
  hid_t opened() const;
  void close() const;

  SharedBytes contents_;
  StoredSet set_;
  mutable hid_t id_ = H5I_INVALID_HID;
};

}  // namespace stoker::hdf5
