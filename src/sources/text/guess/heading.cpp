#include "sources/text/guess/guesses.hpp"

#include <algorithm>

#include "core/messages.hpp"
#include "sources/columns/column_choice.hpp"

namespace stoker {
namespace {

bool is_named_in(const std::vector<Column>& columns, std::string_view name) {
  return std::ranges::any_of(columns, [&](const Column& column) {
    const auto* given = std::get_if<std::string>(&column.id);
    return given != nullptr && *given == name;
  });
}

class HeadingFinder {
 public:
  HeadingFinder(const Table& table, const CsvOptions& options, std::string_view file)
      : table_(table), rows_(table.rows), width_(table.width), options_(options), file_(file) {
    // A column is numeric if it is so in most rows that hold a number at all.
    std::vector<std::int64_t> lead(width_);
    for (const Row& row : rows_) {
      if (!row.fits(width_) || row.numbers() == 0) continue;
      for (std::size_t i = 0; i < width_; ++i) {
        if (is_number(row.kinds[i])) lead[i] += 2;
        if (row.kinds[i] == CellKind::text) lead[i] -= 1;
      }
    }
    for (const std::int64_t votes : lead) numeric_.push_back(votes > 0);
    numeric_columns_ = std::ranges::count(numeric_, true);
  }

  [[nodiscard]] Heading find() const {
    std::optional<std::size_t> header;
    std::size_t data = 0;
    if (!options_.skip_lines) {
      find_in_preamble(header, data);
    } else if (options_.header != false && is_header(0)) {
      header = data++;
    }
    Heading heading{.first_data_row = data, .names = {}};
    if (!header && options_.header != false && data < rows_.size()) {
      heading.names = names_in_comment(rows_[data]);
      if (!heading.names.empty()) heading.header_line = rows_[data].line - 1;
    }
    if (data > 0 && data < rows_.size()) {
      refuse_decimals_in_doubt(data);
      if (!header && heading.names.empty()) refuse_title_in_doubt(data);
    }
    if (options_.header == true && !header && heading.names.empty()) {
      header = heading.first_data_row++;
    }
    if (header) {
      heading.header_line = rows_[*header].line;
      heading.names = names_of(rows_[*header].cells);
    }
    if (const std::size_t first = header.value_or(data); first > 0) {
      heading.title_lines = rows_[first - 1].next_line - 1;
    }
    return heading;
  }

 private:
  void find_in_preamble(std::optional<std::size_t>& header, std::size_t& data) const {
    for (; data < rows_.size(); ++data) {
      if (options_.header != false && (!header || may_follow_title(*header, data)) &&
          is_header(data)) {
        header = data;
      } else if (header ? !ends_in_header(*header, data) : is_data(rows_[data])) {
        break;
      }
    }
    if (header) return;
    // With no header to end the titles, one that is mostly numbers is taken for damaged data.
    std::size_t titles = 0;
    while (titles < data && is_title(rows_[titles])) ++titles;
    data = titles < rows_.size() ? titles : 0;
  }

  // Two rows of names, one under the other, are a header and a bad row. But a title can have as
  // many words as the table has columns, or stand apart.
  [[nodiscard]] bool may_follow_title(std::size_t first, std::size_t second) const {
    return numeric_columns_ > 0 && rows_[second].numbers() == 0 &&
           (table_.syntax.delimiter == ' ' || !rows_[first].fits(width_) ||
            rows_[first].filled_width() < width_ || rows_[first].next_line < rows_[second].line);
  }

  // Whether what seemed the header is a title after all, with more title lines and a header below.
  [[nodiscard]] bool ends_in_header(std::size_t seeming, std::size_t from) const {
    constexpr std::size_t kReach = 16;
    for (std::size_t i = from; i < std::min(rows_.size(), from + kReach); ++i) {
      if (i > from && may_follow_title(seeming, i) && is_header(i)) return true;
      if (is_data(rows_[i]) || rows_[i].fits(width_)) break;
    }
    return false;
  }

  [[nodiscard]] std::size_t text_over_numbers(const Row& row) const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < row.cells.size() && i < width_; ++i) {
      if (row.kinds[i] == CellKind::text && numeric_[i]) ++count;
    }
    return count;
  }

  [[nodiscard]] bool is_data(const Row& row) const {
    if (row.count(CellKind::text) == 0) return true;
    if (numeric_columns_ == 0) return row.fits(width_);
    return row.numbers() > 0 && text_over_numbers(row) == 0 && row.filled_width() <= width_ + 1;
  }

  [[nodiscard]] bool is_title(const Row& row) const {
    const std::size_t words = row.count(CellKind::text);
    if (!row.fits(width_)) return row.numbers() <= words;
    // Spreadsheets pad a title with delimiters. In a column of names it could be a sample's.
    return row.filled_width() <= std::max<std::size_t>(width_ / 2, 1) && width_ > 1 &&
           row.numbers() < words && (numeric_[0] || !recurs_in_first_column(row));
  }

  [[nodiscard]] bool recurs_in_first_column(const Row& row) const {
    return std::ranges::any_of(rows_, [&](const Row& other) {
      return &other != &row && other.cells[0].text == row.cells[0].text;
    });
  }

  [[nodiscard]] bool has_known_name(const Row& row) const {
    return std::ranges::any_of(row.cells, [&](const Cell& cell) {
      return is_label_name(cell.text) || is_named_in(options_.skip, cell.text) ||
             is_named_in(options_.data, cell.text) ||
             is_named_in(options_.categorical, cell.text) ||
             (options_.label.columns && is_named_in(*options_.label.columns, cell.text));
    });
  }

  // Whether `row` has a known name in a column that never holds it again, as a class would.
  [[nodiscard]] bool is_named(const Row& row) const {
    return has_known_name(row) &&
           (rows_.size() == 1 || std::ranges::count_if(rows_, [&](const Row& other) {
                                   return other.fits(width_) && other.numbers() == row.numbers() &&
                                          has_known_name(other);
                                 }) <= 1);
  }

  // Where all is text, only this tells a first sample from a header: its words recur below it.
  [[nodiscard]] bool has_usual_categories(const Row& row) const {
    if (options_.categorical.empty() || options_.header == true) return false;
    std::size_t recurring = 0;
    for (std::size_t i = 0; i < width_; ++i) {
      recurring += std::ranges::any_of(rows_,
                                       [&](const Row& other) {
                                         return other.fits(width_) &&
                                                other.cells[i].text == row.cells[i].text &&
                                                other.text != row.text;
                                       })
                       ? 1
                       : 0;
    }
    return 2 * recurring >= width_;
  }

  [[nodiscard]] bool is_header(std::size_t index) const {
    const Row& row = rows_[index];
    const std::size_t words = row.count(CellKind::text);
    if (!row.fits(width_)) {
      const bool promised = options_.header == true && width_ > 2;
      return is_one_name_short(index) &&
             (has_row_names(table_, index + 1) || (promised && starts_whole(index + 1)));
    }
    if (numeric_columns_ == 0) {
      const std::size_t unnamed_index = row.cells[0].text.empty() ? 1 : 0;
      return is_named(row) ||
             (width_ > 1 && words + unnamed_index == width_ && !has_usual_categories(row));
    }
    const std::size_t truths = std::ranges::count_if(row.cells, is_boolean, &Cell::text);
    if (row.numbers() <= truths) {
      return 2 * text_over_numbers(row) > numeric_columns_ ||
             (2 * words >= width_ && text_over_numbers(row) > 0);
    }
    if (2 * text_over_numbers(row) > numeric_columns_) return has_a_name(row);
    return is_numbered_header(index);
  }

  // A dash stands for a missing value, and names nothing.
  static bool has_a_name(const Row& row) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const bool dash = row.cells[i].text.find_first_not_of("-.*") == std::string_view::npos;
      if (row.kinds[i] == CellKind::text && !dash) return true;
    }
    return false;
  }

  [[nodiscard]] bool is_numbered_header(std::size_t index) const {
    const Row& row = rows_[index];
    const Likeness likeness =
        judge_numbered_row(table_, index, is_named(row), text_over_numbers(row) > 0);
    if (likeness != Likeness::either || options_.header) return likeness != Likeness::sample;
    throw data_error(
        "{}, line {}: {} could be a sample, or a header of numbers as pandas writes. Say which "
        "with {}.",
        file_, row.line, in_quotes(row.text), Option("header"));
  }

  // R leaves out the name of its column of row names.
  [[nodiscard]] bool is_one_name_short(std::size_t index) const {
    const Row& row = rows_[index];
    return row.cells.size() + 1 == width_ && row.count(CellKind::text) == row.cells.size() &&
           index + 1 < rows_.size();
  }

  // Whether the rows from `first` on start with whole numbers, as they do under a row index.
  [[nodiscard]] bool starts_whole(std::size_t first) const {
    return std::ranges::all_of(std::span(rows_).subspan(first),
                               [](const Row& row) { return row.kinds[0] == CellKind::integer; });
  }

  // What was taken for the last title line may be a header over a row index that was shuffled.
  void refuse_title_in_doubt(std::size_t first) const {
    const Row& above = rows_[first - 1];
    if (options_.header == true) {
      throw data_error(
          "{}, line {}: {} is no header of {} columns. If it is a title, count it in {}; if there "
          "is no header, correct {}.",
          file_, above.line, in_quotes(above.text), width_, Option("skip_lines"), Option("header"));
    }
    if (options_.header || width_ <= 2 || !is_one_name_short(first - 1) ||
        above.next_line != rows_[first].line || !starts_whole(first) ||
        !first_cells_differ(table_, first)) {
      return;
    }
    throw data_error(
        "{}, line {}: {} could be a title, or a header that leaves a row index unnamed. Say which "
        "with {}.",
        file_, above.line, in_quotes(above.text), Option("header"));
  }

  // A word above rows such as 1,5 is a title over two columns, or a header over decimal commas.
  void refuse_decimals_in_doubt(std::size_t first) const {
    const Row& above = rows_[first - 1];
    const auto is_pair = [](const Row& row) {
      return row.cells.size() <= 2 &&
             row.text.find_first_not_of("-0123456789,") == std::string_view::npos;
    };
    if (options_.delimiter || options_.decimal || table_.syntax.delimiter != ',' || width_ != 2 ||
        above.cells.size() != 1 || above.next_line != rows_[first].line ||
        !std::ranges::all_of(std::span(rows_).subspan(first), is_pair)) {
      return;
    }
    throw data_error("{}, line {}: {} could be two columns or one number. Set {} or {} to ','.",
                     file_, rows_[first].line, in_quotes(rows_[first].text), Option("delimiter"),
                     Option("decimal"));
  }

  [[nodiscard]] std::vector<std::string> names_of(const std::vector<Cell>& cells) const {
    std::vector<std::string> names(cells.size() + 1 == width_ ? 1 : 0);
    for (const Cell& cell : cells) names.push_back(name_in(cell));
    names.resize(width_);
    return names;
  }

  // numpy.savetxt puts its header in a comment. Unless a header is promised, only one that names
  // a column of use is trusted.
  [[nodiscard]] std::vector<std::string> names_in_comment(const Row& below) const {
    const std::string_view comment = below.comment_above;
    if (comment.empty()) return {};
    Row row;
    for (CellCutter cutter(comment.substr(comment.find('#') + 1), table_.syntax);
         !cutter.done() && row.cells.size() <= width_;) {
      row.cells.push_back(cutter.next());
    }
    if (row.cells.size() != width_) return {};
    if (!has_known_name(row)) {
      if (!options_.header || below.count(CellKind::text) > 0) return {};
      if (below.text.find_first_of(".eE-") == std::string_view::npos) {
        throw data_error(
            "{}, line {}: the header could be this line or the comment above. Count the comment in "
            "{}, or unset {}.",
            file_, below.line, Option("skip_lines"), Option("header"));
      }
    }
    if (row.cells[0].text.empty()) row.cells[0].text = "#";
    return names_of(row.cells);
  }

  const Table& table_;
  const std::vector<Row>& rows_;
  std::size_t width_;
  const CsvOptions& options_;
  std::string_view file_;
  std::vector<bool> numeric_;
  std::size_t numeric_columns_ = 0;
};

}  // namespace

Heading find_heading(const Table& table, const CsvOptions& options, std::string_view file) {
  return HeadingFinder(table, options, file).find();
}

}  // namespace stoker
