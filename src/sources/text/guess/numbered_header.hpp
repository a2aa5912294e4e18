#pragma once

#include <cstddef>

#include "sources/text/guess/file_sample.hpp"

namespace stoker {

enum class Likeness { sample, either, header };

/// What the words in a row, if it has any, say about it.
struct Wording {
  bool known_name = false;  ///< Such as "label", or one that the options use.
  bool word_over_numbers = false;
};

/// Judges a row of the table's width, whose cells are mostly numbers, by the rows below it. pandas
/// numbers unnamed columns from 0, and other tables name theirs by year or wavelength.
Likeness judge_numbered_row(const Table& table, std::size_t index, Wording wording);

}  // namespace stoker
