#pragma once

#include <deque>
#include <set>

#include "sources/pictures/listing.hpp"

namespace stoker {

/// Where the samples of one WebDataset shard lie: its runs of members with one key.
struct ShardIndex {
  using Bytes = std::span<const std::byte>;

  /// A member that a sample lacks has no address.
  struct Entry {
    std::size_t name;  ///< In `names`: of its data, or else of its label.
    Bytes data;
    Bytes label;
    std::optional<std::int64_t> number;  ///< The label, if it is one.
  };

  std::string name;
  SharedBytes contents;
  NamePool names;
  std::deque<Entry> entries;
  std::set<std::string> extensions;  ///< The first few that were met.
  std::int64_t left_out = 0;         ///< Members that are hidden, or of no sample.
  bool has_end = false;              ///< The blocks of zeros that close an archive.
};

/// Errors: DataError; OptionError if a sample has several pictures and `data` is unset.
ShardIndex index_shard(InputFile file, const TarOptions& options);

}  // namespace stoker
