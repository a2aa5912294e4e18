#include "sources/text/records.hpp"

#include <algorithm>
#include <array>

#include "core/messages.hpp"
#include "core/text.hpp"

namespace stoker {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// Spreadsheets write their errors with a '#', and a row that starts with one is still a row.
bool is_comment(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  if (!text.starts_with('#')) return false;
  return std::ranges::none_of(
      std::array{"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"},
      [&](const char* error) { return text.starts_with(error); });
}

bool has_no_content(std::string_view text, const Syntax& syntax) {
  return std::ranges::all_of(text, [&](char letter) {
    return letter == ' ' || letter == '\t' || letter == syntax.delimiter || letter == kDosEndOfFile;
  });
}

// A quote anywhere but at the start of a cell is an ordinary character, as in 5" disk.
bool opens_cell(std::string_view before, const Syntax& syntax) {
  if (syntax.delimiter == ' ') return before.empty() || syntax.is_blank(before.back());
  while (!before.empty() && syntax.is_blank(before.back())) before.remove_suffix(1);
  return before.empty() || before.back() == syntax.delimiter;
}

std::size_t find_closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = text.find('"', opening + 1);
  while (at != kNone && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

std::int64_t count_line_ends(std::string_view text) {
  std::int64_t count = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n"))) ++count;
  }
  return count;
}

// A letter above ASCII, as UTF-8.
std::string from_latin1(unsigned char letter) {
  return {static_cast<char>(0xc0 | letter >> 6), static_cast<char>(0x80 | (letter & 0x3f))};
}

}  // namespace

std::optional<Record> first_record(std::string_view text, const Syntax& syntax, bool more_follows) {
  const bool cut = text.size() > kMaxRecordBytes + 2;
  text = text.substr(0, kMaxRecordBytes + 2);
  const bool comment = syntax.comments && is_comment(text);
  Record record;
  std::size_t end = find_line_end_or_quote(text, 0);
  while (end < text.size() && text[end] == '"') {
    if (syntax.quotes && !comment && opens_cell(text.substr(0, end), syntax)) {
      record.has_quotes = true;
      const std::size_t closing = find_closing_quote(text, end);
      if (closing == kNone) {
        record.kind = Record::Kind::unclosed_quote;
        end = text.size();
        break;
      }
      record.lines += count_line_ends(text.substr(end, closing - end));
      end = closing;
    }
    end = find_line_end_or_quote(text, end + 1);
  }
  record.text = text.substr(0, end);
  record.length = std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1));

  if (end > kMaxRecordBytes) {
    if (record.kind == Record::Kind::cells) record.kind = Record::Kind::too_long;
  } else if (more_follows && !cut && (end == text.size() || text.substr(end) == "\r")) {
    return std::nullopt;
  } else if (comment) {
    record.kind = Record::Kind::comment;
  } else if (has_no_content(record.text, syntax)) {
    record.kind = Record::Kind::blank;
  }
  return record;
}

DataError unreadable(const Record& record, std::string_view file, std::int64_t line) {
  if (record.kind == Record::Kind::unclosed_quote) {
    return data_error(
        "{}, line {}: a quote in {} is never closed. Close it, or set {} to no if quotes are "
        "ordinary characters here. If the file is truncated, copy it again.",
        file, line, in_quotes(record.text), Option("quotes"));
  }
  return data_error(
      "{}, line {} is longer than the limit of {}. Put each sample on a line of its own, or store "
      "the data as npy.",
      file, line, readable_bytes(kMaxRecordBytes));
}

void CellCutter::skip_blanks() {
  while (!rest_.empty() && syntax_.is_blank(rest_.front())) rest_.remove_prefix(1);
}

std::size_t CellCutter::find_delimiter(std::size_t from) const {
  const char other = syntax_.delimiter == ' ' ? '\t' : syntax_.delimiter;
  while (from < rest_.size() && rest_[from] != syntax_.delimiter && rest_[from] != other) ++from;
  return from;
}

Cell CellCutter::next() {
  skip_blanks();
  const bool opens = rest_.starts_with('"') && syntax_.quotes;
  const std::size_t closing = opens ? find_closing_quote(rest_, 0) : kNone;
  const std::size_t end = find_delimiter(closing == kNone ? 0 : closing);
  Cell cell{rest_.substr(0, end)};
  while (!cell.text.empty() && syntax_.is_blank(cell.text.back())) cell.text.remove_suffix(1);
  if (opens) {
    cell.quoted = closing == cell.text.size() - 1;
    cell.malformed = !cell.quoted;
  }
  if (cell.quoted) {
    cell.text = cell.text.substr(1, closing - 1);
    cell.text.remove_prefix(std::min(cell.text.size(), cell.text.find_first_not_of(' ')));
    cell.text = cell.text.substr(0, cell.text.find_last_not_of(' ') + 1);
  }

  done_ = end == rest_.size();
  skip(std::min(end + 1, rest_.size()));
  return cell;
}

void CellCutter::skip(std::size_t bytes) {
  rest_.remove_prefix(bytes);
  if (syntax_.delimiter == ' ') {
    skip_blanks();
    done_ = rest_.empty();
  }
}

std::string name_in(const Cell& cell) {
  std::string name;
  for (std::string_view rest = cell.text; !rest.empty();) {
    const std::size_t length = utf8_length(rest);
    name += length > 0 ? rest.substr(0, length) : from_latin1(rest[0]);
    rest.remove_prefix(cell.quoted && rest.starts_with("\"\"") ? 2
                                                               : std::max<std::size_t>(length, 1));
  }
  return name;
}

}  // namespace stoker
