#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sources/text/records.hpp"
#include "stoker/schema.hpp"

// What guess/ finds out about a file, and all that parse/ knows of it.
namespace stoker {

enum class ColumnUse { data, label, skip };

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
  std::vector<Stretch> stretches;  ///< Cover all columns, in order.
  std::size_t data_columns = 0;
  std::vector<std::size_t> label_columns;
  bool label_guessed = false;
  bool samples_may_start_with_hash = false;  ///< Column 0 holds text, and `comments` is unset.

  std::string guesses;  ///< Lines for the description.
};

/// How the label columns become the field `label`.
struct LabelCoding {
  DType dtype = DType::i64;
  std::vector<std::string> classes;  ///< If labels are text.
  std::string guesses;               ///< Lines for the description.
};

/// Such as `column 3 ("age")`.
std::string column_name(const TextLayout& layout, std::size_t column);

/// Those of the data or of the labels; none without a header.
std::vector<std::string> names_of(const TextLayout& layout, ColumnUse use);

/// Throws DataError if `comment` could as well be a sample.
void require_plain_comment(const TextLayout& layout, const Record& comment, std::int64_t line);

/// Calls `use(record, offset, line)` for each sample of `text`, which starts at line `line`.
/// Throws DataError for a comment that could be a sample.
template <class Use>
void for_each_sample(std::string_view text, const TextLayout& layout, std::int64_t line,
                     const Use& use) {
  for (std::size_t at = 0; at < text.size();) {
    const Record record = *first_record(text.substr(at), layout.syntax, false);
    if (record.kind == Record::Kind::comment) {
      require_plain_comment(layout, record, line);
    } else if (record.kind != Record::Kind::blank) {
      use(record, at, line);
    }
    at += record.length;
    line += record.lines;
  }
}

}  // namespace stoker
