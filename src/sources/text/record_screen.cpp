#include "sources/text/record_screen.hpp"

#include <algorithm>
#include <utility>

#include "core/messages.hpp"
#include "core/text.hpp"
#include "sources/text/numbers.hpp"

namespace stoker {
namespace {

// Whether `line` has the table's width, a number, and no text where data belongs.
bool reads_as_sample(const TextLayout& layout, std::string_view line, const Syntax& syntax) {
  CellCutter cutter(line, syntax);
  bool has_number = false;
  for (const ColumnUse use : layout.uses) {
    if (cutter.done()) return false;
    const CellKind kind = kind_of(cutter.next().text, syntax.decimal);
    if (use == ColumnUse::data && kind == CellKind::text) return false;
    has_number = has_number || is_number(kind);
  }
  return has_number && cutter.rest().find_first_not_of(syntax.delimiter) == std::string_view::npos;
}

// Of a note that truly has several lines, the first and the last are not both whole rows.
bool joins_rows(const TextLayout& layout, std::string_view text) {
  Syntax literal = layout.syntax;
  literal.quotes = false;
  if (literal.delimiter != ' ' &&
      std::cmp_less(std::ranges::count(text, literal.delimiter), 2 * (layout.width - 1))) {
    return false;
  }
  return reads_as_sample(layout, text.substr(0, text.find_first_of("\r\n")), literal) &&
         reads_as_sample(layout, text.substr(text.find_last_of("\r\n") + 1), literal);
}

std::string about_joined_rows(std::string_view place) {
  return formatted(
      "{}: a quoted cell takes in lines that look like whole rows. Set {} to no if quotes are "
      "ordinary characters here, or to yes if it is one cell.",
      place, Option("quotes"));
}

}  // namespace

void require_plain_comment(const TextLayout& layout, const Record& comment, std::int64_t line) {
  if (layout.samples_may_start_with_hash && reads_as_sample(layout, comment.text, layout.syntax)) {
    throw data_error("{}, line {}: {} could be a comment or a sample. Say which with {}.",
                     layout.file, line, in_quotes(comment.text), Option("comments"));
  }
}

bool repeats_header(const TextLayout& layout, std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return !text.empty() && text == layout.header;
}

RecordScreen::Verdict RecordScreen::judge_odd(const Record& record, Place place) {
  if (record.kind == Record::Kind::comment) {
    require_plain_comment(layout_, record, place.line);
    return Verdict::skip;
  }
  if (record.kind == Record::Kind::blank) {
    const bool counts = layout_.blank_lines != BlankLines::skipped &&
                        record.text.find(kDosEndOfFile) == std::string_view::npos;
    if (counts && open_blanks_++ == 0) first_open_blank_ = place;
    return Verdict::skip;
  }
  const bool is_header = repeats_header(layout_, record.text);
  if (is_header) {
    open_blanks_ = 0;  // they ended the file before
    headers_.add(place.line);
    return layout_.header_is_no_sample ? Verdict::skip : Verdict::take;
  }
  if (open_blanks_ > 0 && layout_.blank_lines == BlankLines::missing) {
    --open_blanks_;
    return Verdict::gap;
  }
  blanks_.add(first_open_blank_.line, std::exchange(open_blanks_, 0));
  if (record.lines > 1 && !layout_.quotes_given && joins_rows(layout_, record.text)) {
    if (joined_rows_ == JoinedRows::refuse) {
      throw DataError(about_joined_rows(formatted("{}, line {}", layout_.file, place.line)));
    }
    joined_.add(place.line);
  }
  return Verdict::take;
}

std::string RecordScreen::doubts() const {
  std::string lines;
  if (blanks_.count > 0) {
    lines += doubt_line(
        "{}: a blank line amid a single column was skipped, so later values move up. If it is a "
        "missing value, set {}; if not, remove it.",
        blanks_.place(layout_), Option("missing"));
  }
  if (headers_.count > 0) {
    lines += doubt_line(
        "{} repeats the header, as in files that were joined, {}", headers_.place(layout_),
        layout_.header_is_no_sample ? "and was left out. Check that the parts belong together."
                                    : "but was read as a sample. Remove it if it is none.");
  }
  if (joined_.count > 0) lines += doubt_line("{}", about_joined_rows(joined_.place(layout_)));
  return lines;
}

void RecordScreen::Sightings::add(std::int64_t line, std::int64_t more) {
  if (count == 0) first_line = line;
  count += more;
}

std::string RecordScreen::Sightings::place(const TextLayout& layout) const {
  return formatted("{}, line {}{}", layout.file, first_line,
                   count > 1 ? formatted(" (and {} more)", count - 1) : "");
}

}  // namespace stoker
