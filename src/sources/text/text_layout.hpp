#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sources/text/records.hpp"
#include "stoker/schema.hpp"

// What guess/ finds out about a file, and all that parse/ knows of it.
namespace stoker {

enum class ColumnUse : std::uint8_t { data, category, label, skip };

/// What a blank line between two samples is. Only in a single column can it be an empty cell.
enum class BlankLines { skipped, doubted, missing };

/// Where a text file's samples are, and what each of its columns is for.
struct TextLayout {
  /// Neighbouring columns that go to neighbouring elements of one field, or nowhere.
  struct Stretch {
    ColumnUse use;
    std::size_t first_column;
    std::size_t count;
    std::size_t first_element;
  };

  std::string file;  ///< In quotes, for messages.
  Syntax syntax;
  std::size_t data_offset = 0;  ///< Of the first sample, in the decoded text.
  std::int64_t data_line = 1;

  std::size_t width = 0;
  std::vector<std::string> names;  ///< One for each column, or none.
  std::vector<ColumnUse> uses;     ///< One for each column.
  std::vector<Stretch> stretches;  ///< The same in runs, for the parser.
  std::vector<std::size_t> data_columns;
  std::vector<std::size_t> category_columns;
  std::vector<std::size_t> label_columns;
  bool label_guessed = false;
  bool samples_may_start_with_hash = false;  ///< Column 0 holds text, and `comments` is unset.
  bool quotes_given = false;
  BlankLines blank_lines = BlankLines::skipped;
  std::string header;                ///< Its line, if that would be remarkable among the samples.
  bool header_is_no_sample = false;  ///< So a line that repeats it is left out.

  std::string guesses;  ///< Lines for the description.
  std::string doubts;   ///< Likewise.
};

/// How the label columns become the field `label`.
struct LabelCoding {
  DType dtype = DType::i64;
  std::vector<std::string> classes;  ///< If labels are text.
  std::string guesses;               ///< Lines for the description.
};

using RowText = std::function<std::string_view(std::size_t row)>;

/// Such as `column 3 ("age")`.
std::string column_name(const TextLayout& layout, std::size_t column);

/// How many cells `row` has. Trailing delimiters past the layout's width make none.
std::size_t width_of(const TextLayout& layout, std::string_view row);

}  // namespace stoker
