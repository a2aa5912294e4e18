#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "stoker/schema.hpp"

// Cells as numbers. Nothing here depends on the locale.
namespace stoker {

enum class CellKind {
  integer,  ///< Exactly a whole number, however it is written: 7, 7.0, 7.000e+00, True.
  real,     ///< Any other number, `inf` and `nan` included.
  missing,  ///< Empty, `?`, `NA` and the like.
  text,
};

CellKind kind_of(std::string_view cell, char decimal);

/// Whether it is empty, `?`, `NA` or the like.
bool is_missing(std::string_view cell);

/// Whether the option `missing` stands in for it.
bool is_missing_or_nan(std::string_view cell, char decimal);

/// True or False as pandas, R and polars write them. They are read as 1 and 0.
bool is_boolean(std::string_view cell);

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_number(CellKind kind) { return kind <= CellKind::real; }

/// Correctly rounded. Nothing if the cell is not a number.
std::optional<double> parse_double(std::string_view cell, char decimal);

/// Writes the cell as one element, rounded correctly if `dtype` is a float and exact if not.
/// Returns false if it is not a number, or `dtype` cannot hold it.
bool parse_element(std::string_view cell, char decimal, DType dtype, std::byte* out);

}  // namespace stoker
