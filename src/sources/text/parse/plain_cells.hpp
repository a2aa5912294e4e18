#pragma once

#include <cstddef>
#include <string_view>

#include "sources/text/records.hpp"
#include "stoker/schema.hpp"

// Short cuts through cells that are plainly numbers. They give the values of `parse_element`, and
// stop before any cell that they are unsure of, so every check and message stays with that.
namespace stoker {

/// Whole cells from the start of a text, each with the delimiter that follows it.
struct CellsTaken {
  std::size_t cells = 0;
  std::size_t bytes = 0;
};

/// Writes up to `most` cells such as 12, -0.5 and 1.5e-03 to `out`.
CellsTaken parse_plain_cells(std::string_view text, const Syntax& syntax, DType dtype,
                             std::size_t most, std::byte* out);

/// The same with SIMD, for cells of one to three digits, which is how pixels are written.
CellsTaken parse_short_integers(std::string_view text, char delimiter, DType dtype,
                                std::size_t most, std::byte* out);

}  // namespace stoker
