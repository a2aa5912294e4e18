#pragma once

#include <algorithm>

#include "core/row_source.hpp"

namespace stoker {

/// Where each part of a concat starts, and then the end, as far as sizes are known.
using Starts = std::vector<std::int64_t>;

/// Adds `next`, and those that follow from it by the sizes of `parts`.
void add_starts(Starts& starts, std::int64_t next, const std::vector<SourcePtr>& parts);

inline std::size_t part_with(const Starts& starts, std::int64_t row) {
  return std::ranges::upper_bound(starts, row) - starts.begin() - 1;
}

/// `whole` is the concat of `parts`. It and they must outlive the reader, and so must `starts`.
std::unique_ptr<Reader> open_end_to_end(const RowSource& whole, const std::vector<SourcePtr>& parts,
                                        const Starts& starts, const Access& access);

}  // namespace stoker
