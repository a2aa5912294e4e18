#include <algorithm>
#include <map>
#include <utility>

#include "core/messages.hpp"
#include "sources/columns/column_choice.hpp"
#include "sources/text/guess/guesses.hpp"

namespace stoker {
namespace {

std::vector<Row> cut_rows(const FileSample& file_sample, const Syntax& syntax,
                          std::string_view file) {
  constexpr std::size_t kMaxRows = 4096;
  std::vector<Row> rows;
  std::string_view comment;
  bool past_open_quote = false;
  std::int64_t line = file_sample.first_line;
  for (std::size_t at = 0; at < file_sample.text.size() && rows.size() < kMaxRows;) {
    const Record record = *first_record(file_sample.text.substr(at), syntax, false);
    // The file sample may end inside a quote, or this may be the wrong delimiter. But a stray quote
    // must not cost the right one its evidence, so rows below that are like those above count.
    if (record.kind == Record::Kind::unclosed_quote && !rows.empty()) {
      at += std::min(record.text.find_first_of("\r\n"), record.text.size());
      if (std::exchange(past_open_quote, true)) break;
      continue;
    }
    if (record.kind != Record::Kind::blank && record.kind != Record::Kind::comment) {
      Row row{file_sample.offset + at, line, line + record.lines, record.text, comment, {}, {}};
      for (CellCutter cutter(record.text, syntax); !cutter.done();) {
        if (row.cells.size() == kMaxColumns) {
          throw data_error(
              "{}, line {} has more than the limit of {} columns. Put each sample on a line of its "
              "own, or use npy.",
              file, line, kMaxColumns);
        }
        row.cells.push_back(cutter.next());
      }
      if (!past_open_quote || row.cells.size() == rows.back().cells.size()) {
        rows.push_back(std::move(row));
      }
    }
    comment = record.kind == Record::Kind::comment ? record.text : std::string_view();
    at += record.length;
    line += record.lines;
  }
  return rows;
}

// Classifies every cell under the decimal mark that makes more numbers.
char classify(std::vector<Row>& rows, std::optional<char> given) {
  const char decimal = given.value_or('.');
  std::int64_t commas_ahead = 0;
  for (Row& row : rows) {
    for (const Cell& cell : row.cells) {
      const CellKind kind = row.kinds.emplace_back(kind_of(cell.text, decimal));
      if (kind == CellKind::text && parse_double(cell.text, ',')) ++commas_ahead;
      if (is_number(kind) && cell.text.find('.') != std::string_view::npos) --commas_ahead;
    }
  }
  if (given || commas_ahead <= 0) return decimal;
  for (Row& row : rows) {
    std::ranges::transform(row.cells, row.kinds.begin(),
                           [](const Cell& cell) { return kind_of(cell.text, ','); });
  }
  return ',';
}

// A lone "true" above a column of other numbers is its name.
void demote_lone_truths(std::vector<Row>& rows) {
  const auto row = std::ranges::find_if(rows, [](const Row& any) { return any.numbers() > 0; });
  if (rows.end() - row < 2) return;
  const Row& next = row[1];
  for (std::size_t i = 0; i < std::min(row->cells.size(), next.cells.size()); ++i) {
    if (is_boolean(row->cells[i].text) && is_number(next.kinds[i]) &&
        !is_boolean(next.cells[i].text)) {
      row->kinds[i] = CellKind::text;
    }
  }
}

// Of equally common widths the earliest wins, so that it is a later row that is called ragged.
std::size_t usual_width(const std::vector<Row>& rows) {
  std::map<std::size_t, double> votes;
  for (const Row& row : rows) {
    // A header is evidence too, but a title with a year in it is less so than a row of numbers.
    votes[row.cells.size()] +=
        0.01 + static_cast<double>(row.numbers() + row.count(CellKind::missing)) /
                   static_cast<double>(row.cells.size());
  }
  std::size_t usual = 0;
  for (const Row& row : rows) {
    if (votes[row.cells.size()] > votes[usual]) usual = row.cells.size();
  }
  std::size_t filled = 0;
  for (const Row& row : rows) {
    if (row.fits(usual)) filled = std::max(filled, row.filled_width());
  }
  return filled;
}

Table cut_table(const FileSample& file_sample, char delimiter, const CsvOptions& options,
                std::string_view file) {
  Table table{{.delimiter = delimiter,
               .comments = options.comments.value_or(true),
               .quotes = options.quotes.value_or(true)},
              {},
              0};
  table.rows = cut_rows(file_sample, table.syntax, file);
  table.syntax.decimal = classify(table.rows, options.decimal);
  demote_lone_truths(table.rows);
  table.width = usual_width(table.rows);
  return table;
}

// A missing cell is as good as a number, unless its whole column is: then the gap is alignment.
double plausibility(const Table& table) {
  std::vector<bool> ever_filled(table.width);
  for (const Row& row : table.rows) {
    if (!row.fits(table.width)) continue;
    for (std::size_t i = 0; i < table.width; ++i) {
      if (!row.cells[i].text.empty()) ever_filled[i] = true;
    }
  }
  double score = 0;
  for (const Row& row : table.rows) {
    if (!row.fits(table.width)) continue;
    std::size_t good = 0;
    for (std::size_t i = 0; i < table.width; ++i) {
      if (row.kinds[i] != CellKind::text && ever_filled[i]) ++good;
    }
    score += (table.width > 1 ? 0.2 : 0) +
             static_cast<double>(good) / static_cast<double>(std::max<std::size_t>(table.width, 1));
  }
  return score;
}

// Such as 1,234: a number with three decimals, or a thousand times more.
bool could_be_grouped(std::string_view cell, char mark) {
  cell.remove_prefix(cell.find_first_of("+-") == 0 ? 1 : 0);
  const std::size_t at = cell.find(mark);
  return at >= 1 && at <= 3 && cell.size() == at + 4 && cell[0] != '0' &&
         cell.find_first_of("eE") == std::string_view::npos;
}

void refuse_ambiguous_marks(const Table& table, std::string_view file) {
  const char mark = table.syntax.decimal;
  // Semicolons come with decimal commas and other delimiters with points, so a mark is in doubt
  // where it is the other one. Even so, fixed decimals are common, and have no bare integers.
  const bool semicolons = table.syntax.delimiter == ';';
  if (mark == '.' && !semicolons) return;
  std::vector<bool> has_bare(table.width);
  std::vector<const Row*> has_marked(table.width);
  for (const Row& row : table.rows) {
    for (std::size_t i = 0; i < table.width && row.fits(table.width); ++i) {
      if (!is_number(row.kinds[i])) continue;
      if (row.cells[i].text.find(mark) == std::string_view::npos) {
        has_bare[i] = true;
      } else if (!could_be_grouped(row.cells[i].text, mark)) {
        return;
      } else if (has_marked[i] == nullptr) {
        has_marked[i] = &row;
      }
    }
  }
  for (std::size_t i = 0; i < table.width; ++i) {
    if (has_marked[i] == nullptr || (semicolons && !has_bare[i])) continue;
    throw data_error(
        "{}, line {}, column {}: in {} the '{}' could mark decimals or thousands. If decimals, set "
        "{} to '{}'; if thousands, save the file without them.",
        file, has_marked[i]->line, i, in_quotes(has_marked[i]->cells[i].text), mark,
        Option("decimal"), mark);
  }
}

// In "emotion,pixels" over "0,70 80 82", the commas part columns, of which one holds a list.
bool commas_match_a_header(const Table& table) {
  const auto commas = [](const Row& row) { return std::ranges::count(row.text, ','); };
  const Row& top = table.rows[0];
  return top.numbers() == 0 && top.cells.size() == 1 && table.width > 1 && commas(top) > 0 &&
         std::ranges::all_of(table.rows,
                             [&](const Row& row) { return commas(row) == commas(top); });
}

}  // namespace

Table find_table(const FileSample& file_sample, const CsvOptions& options, std::string_view file) {
  // In order of preference: the rarer a character is in text, the more its presence means.
  std::string candidates = options.delimiter ? std::string{*options.delimiter} : "\t;|, ";
  const auto occurs = [&](char letter) {
    return file_sample.text.find(letter) != std::string_view::npos;
  };
  if (!options.delimiter) {
    std::erase_if(candidates, [&](char delimiter) {
      if (delimiter == ',' && options.decimal == ',' && !occurs('"')) return true;
      return !occurs(delimiter) && !(delimiter == ' ' && occurs('\t'));
    });
    // A single column: any delimiter that does not occur will do.
    candidates += occurs(',') ? ';' : ',';
  }

  Table best;
  double best_score = -1;
  for (const char delimiter : candidates) {
    // Once a table has been found, there is no need to try the file as a single column.
    if (best.width > 1 && !occurs(delimiter) && delimiter != ' ') continue;
    Table table = cut_table(file_sample, delimiter, options, file);
    if (const double score = plausibility(table); score > best_score + 1e-9) {
      best = std::move(table);
      best_score = score;
    }
  }
  if (!options.delimiter && !options.decimal && best.syntax.delimiter == ' ' &&
      best.syntax.decimal == ',' && commas_match_a_header(best)) {
    best = cut_table(file_sample, ',', options, file);
  }
  if (!options.decimal) refuse_ambiguous_marks(best, file);
  return best;
}

}  // namespace stoker
