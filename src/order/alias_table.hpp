#pragma once

#include <bit>
#include <cstdint>
#include <span>

namespace stoker {

/// The low bits of an entry, which hold a row.
inline std::uint64_t alias_mask_for(std::uint64_t rows) { return std::bit_ceil(rows | 1) - 1; }

/// Writes an entry for each weight, as Draws::pick reads them. Weights are finite and not negative,
/// and one is positive. A row of weight 0 is never drawn.
void build_alias_table(std::span<const double> weights, std::uint64_t* entries);

}  // namespace stoker
