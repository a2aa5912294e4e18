#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_file.hpp"
#include "sources/text/numbers.hpp"
#include "sources/text/text_layout.hpp"
#include "stoker/csv.hpp"

// The steps by which a text file's layout is guessed from its start, in their order.
namespace stoker {

/// Whole lines from the start of a file. The same file gives the same however it arrives, unless
/// a pipe that is guessed early is slow.
struct FileSample {
  std::string_view text;
  std::size_t offset = 0;  ///< Of `text` in the file: past a byte-order mark and `skip_lines`.
  std::int64_t first_line = 1;
  bool is_whole = false;        ///< Nothing follows.
  std::exception_ptr dead_end;  ///< Set if a quote in its last line is never closed.
};

/// Consumes nothing. Valid until `contents` is next used.
FileSample peek_file_sample(InputFile& contents, const CsvOptions& options);

/// One record of a file sample.
struct Row {
  std::size_t offset = 0;
  std::int64_t line = 0;
  std::int64_t next_line = 0;
  std::string_view text;
  std::string_view comment_above;  ///< The line just before, if that is a comment.
  std::vector<Cell> cells;
  std::vector<CellKind> kinds;

  [[nodiscard]] std::size_t count(CellKind kind) const;
  [[nodiscard]] std::size_t numbers() const;

  /// The cells up to the last that is not empty.
  [[nodiscard]] std::size_t filled_width() const;

  /// Whether it has `width` cells, and perhaps trailing delimiters.
  [[nodiscard]] bool fits(std::size_t width) const {
    return cells.size() >= width && filled_width() <= width;
  }
};

/// A file sample, cut by one syntax.
struct Table {
  Syntax syntax;
  std::vector<Row> rows;
  std::size_t width = 0;  ///< Of most rows that hold numbers, less columns that all leave empty.
};

/// Whether no two rows from `first` on start with the same cell.
bool first_cells_differ(const Table& table, std::size_t first);

/// Whether the rows from `first` on start with row names, which R quotes or counts.
bool has_row_names(const Table& table, std::size_t first);

/// Tries the delimiters and decimal marks that `options` leave open, and keeps those under which
/// the rows are most regular and most numeric. Throws DataError if numbers could mean two things.
Table find_table(const FileSample& file_sample, const CsvOptions& options, std::string_view file);

/// What comes before the data of a table.
struct Heading {
  std::size_t first_data_row = 0;  ///< In the table; one past its last if there is no data.
  std::int64_t title_lines = 0;
  std::int64_t header_line = 0;    ///< 0 if there is none.
  std::vector<std::string> names;  ///< One for each column, or none.
};

/// Tells title lines, the header and data apart. A row that might be damaged data counts as data,
/// so that it is reported rather than dropped. Throws DataError if a row could well be either.
Heading find_heading(const Table& table, const CsvOptions& options, std::string_view file);

enum class Likeness { sample, either, header };

/// Judges a row of the table's width, whose cells are mostly numbers, by the rows below it. pandas
/// numbers unnamed columns from 0, and other tables name theirs by year or wavelength. A known
/// name is such as "label", or one that the options use.
Likeness judge_numbered_row(const Table& table, std::size_t index, bool has_known_name,
                            bool has_word_over_numbers);

/// Decides which columns of `layout` are data, categories, labels or skipped, and notes the
/// guesses. `written_width` counts trailing delimiters too. Errors: DataError, OptionError.
void assign_columns(TextLayout& layout, const CsvOptions& options, std::size_t written_width);

/// Decides what blank lines and repeats of the header will mean, and notes the doubts about the
/// first row and the delimiter.
void judge_odd_lines(TextLayout& layout, const FileSample& file_sample, const Table& table,
                     const Heading& heading, const CsvOptions& options);

}  // namespace stoker
