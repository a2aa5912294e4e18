#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "io/input.hpp"
#include "sources/text/numbers.hpp"
#include "sources/text/records.hpp"
#include "stoker/csv.hpp"

// The start of a text file, from which its layout is guessed.
namespace stoker {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// Whole lines from the start of a file. The same file always gives the same, however it arrives.
struct FileSample {
  std::string_view text;
  std::size_t offset = 0;  ///< Of `text` in the file: past a byte-order mark and `skip_lines`.
  std::int64_t first_line = 1;
  bool is_whole = false;  ///< Nothing follows.
};

/// Consumes nothing. Valid until `input` is next used.
FileSample peek_file_sample(BufferedInput& input, const CsvOptions& options, std::string_view file);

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

}  // namespace stoker
