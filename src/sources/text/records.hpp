#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "stoker/error.hpp"

// Cuts text into records, and records into cells.
namespace stoker {

inline constexpr std::size_t kMaxRecordBytes = std::size_t{64} << 20;
inline constexpr char kDosEndOfFile = '\x1a';

struct Syntax {
  char delimiter = ',';  ///< A space means any run of spaces and tabs.
  char decimal = '.';
  bool comments = true;
  bool quotes = true;

  /// Whether `letter` is space around a cell, or for a space delimiter, between cells.
  [[nodiscard]] bool is_blank(char letter) const {
    return letter == ' ' || (letter == '\t' && delimiter != '\t');
  }
};

/// One line, or several if a quoted cell holds line ends.
struct Record {
  enum class Kind { cells, blank, comment, unclosed_quote, too_long };

  Kind kind = Kind::cells;
  std::string_view text;   ///< Without its line end.
  std::size_t length = 0;  ///< With it.
  std::int64_t lines = 1;
  bool has_quotes = false;

  /// If not, nothing can be made of it, and there is no way on past it.
  [[nodiscard]] bool is_readable() const {
    return kind != Kind::unclosed_quote && kind != Kind::too_long;
  }
};

/// One cell with nothing in it.
inline constexpr Record kEmptyRecord{.text = ""};

/// The record that starts `text`, which is not empty. Nothing if that depends on what follows
/// `text`, which can only be while `more_follows`.
std::optional<Record> first_record(std::string_view text, const Syntax& syntax, bool more_follows);

/// What to throw for a record that is not readable.
DataError unreadable(const Record& record, std::string_view file, std::int64_t line);

struct Cell {
  std::string_view text;  ///< Without its quotes and padding. Inner quotes are still doubled.
  bool quoted = false;
  bool malformed = false;  ///< Something follows its closing quote. `text` is then all of it.
};

/// Yields the cells of a record, one after another.
class CellCutter {
 public:
  CellCutter(std::string_view record, const Syntax& syntax) : rest_(record), syntax_(syntax) {}

  [[nodiscard]] bool done() const { return done_; }
  Cell next();

  /// The text from the next cell on.
  [[nodiscard]] std::string_view rest() const { return rest_; }
  /// Moves past `bytes` of that, which are whole cells and the delimiter after each.
  void skip(std::size_t bytes);

 private:
  void skip_blanks();
  [[nodiscard]] std::size_t find_delimiter(std::size_t from) const;

  std::string_view rest_;
  Syntax syntax_;
  bool done_ = false;
};

/// The cell as UTF-8, with doubled quotes undone. Bytes that are not UTF-8 are taken as Latin-1.
std::string name_in(const Cell& cell);

/// The offset of the first LF, CR or quote at or after `from`, or the size of `text`. Uses SIMD.
std::size_t find_line_end_or_quote(std::string_view text, std::size_t from);

}  // namespace stoker
