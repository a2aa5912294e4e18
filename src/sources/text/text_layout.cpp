#include "sources/text/text_layout.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "sources/signature.hpp"
#include "sources/text/heading.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

using Use = TextLayout::Stretch::Use;

void check_options(const CsvOptions& options) {
  constexpr std::string_view kInNumbersOrLines("0123456789+-.eE\"\r\n\0", 19);
  if (options.delimiter && kInNumbersOrLines.find(*options.delimiter) != std::string_view::npos) {
    throw OptionError(str("`delimiter` is ", in_quotes(str(*options.delimiter)),
                          ", which cannot separate numbers. Give another."));
  }
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    throw OptionError(str("`decimal` is ", in_quotes(str(*options.decimal)), ". Give '.' or ','."));
  }
  if (options.skip_lines.value_or(0) < 0) {
    throw OptionError(str("`skip_lines` is ", *options.skip_lines, ". Give 0 or more."));
  }
}

std::string delimiter_name(char delimiter) {
  return delimiter == ' ' ? "whitespace" : delimiter == '\t' ? "tab" : in_quotes(str(delimiter));
}

bool is_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (static_cast<unsigned char>(text[at]) < 0x80) continue;
    const std::size_t length = utf8_length(text.substr(at));
    if (length == 0) return false;
    at += length - 1;
  }
  return true;
}

std::size_t resolve(const TextLayout& layout, const Column& column, std::string_view option) {
  const auto width = static_cast<std::int64_t>(layout.width);
  if (const auto* index = std::get_if<std::int64_t>(&column.id)) {
    if (*index >= -width && *index < width) return *index < 0 ? *index + width : *index;
    throw OptionError(str(layout.file, " has ", width, " columns, numbered from 0, so there is no ",
                          "column ", *index, " for `", option, "`."));
  }
  const auto& name = std::get<std::string>(column.id);
  const auto matches = std::ranges::count(layout.names, name);
  if (matches == 1) return std::ranges::find(layout.names, name) - layout.names.begin();
  std::vector<std::string> shown;
  shown.reserve(layout.names.size());
  for (const std::string& other : layout.names) shown.push_back(in_quotes(other));
  throw OptionError(str(layout.file, " has ", matches == 0 ? "no column" : "several columns",
                        " named ", in_quotes(name), " for `", option, "`. ",
                        shown.empty() ? "No header was found; give an index, or set `header`."
                                      : str("Its columns are ", list_of(shown), ".")));
}

// As pandas and R head their row index.
bool is_unnamed(const TextLayout& layout, std::size_t column) {
  return !layout.names.empty() &&
         (layout.names[column].empty() || layout.names[column].starts_with("Unnamed: "));
}

// The columns label0, label1 and so on, or none, if the header is one that write_csv wrote.
std::optional<std::vector<std::size_t>> labels_as_written(const std::vector<std::string>& names) {
  std::size_t data = 0;
  while (data < names.size() && names[data] == str("data", data)) ++data;
  std::vector<std::size_t> labels;
  for (std::size_t column = data; column < names.size(); ++column) {
    if (names[column] != str("label", column - data)) return std::nullopt;
    labels.push_back(column);
  }
  return data > 0 ? std::optional(labels) : std::nullopt;
}

void choose_labels(TextLayout& layout, const std::vector<Use>& uses, const CsvOptions& options) {
  if (options.label.columns) {
    for (const Column& column : *options.label.columns) {
      layout.label_columns.push_back(resolve(layout, column, "label"));
    }
    return;
  }
  if (auto written = labels_as_written(layout.names); written && options.skip.empty()) {
    layout.label_columns = std::move(*written);
    layout.guesses += guess_line(
        layout.label_columns.empty() ? "no label" : "label: the columns from label0 on", "label");
    return;
  }
  std::vector<std::size_t> kept;
  std::vector<std::size_t> named;
  for (std::size_t column = 0; column < layout.width; ++column) {
    if (uses[column] == Use::skip) continue;
    kept.push_back(column);
    if (!layout.names.empty() && is_label_name(layout.names[column])) named.push_back(column);
  }
  if (kept.empty()) return;
  layout.label_columns = {named.size() == 1 ? named[0] : kept.back()};
  layout.label_guessed = true;
  if (kept.size() > 1 && is_unnamed(layout, layout.label_columns[0])) {
    throw DataError(str(layout.file, ": the last column has no name in the header, so it may be a ",
                        "row index and not the label. Choose one with `label`, or leave column ",
                        kept.back(), " out with `skip`."));
  }
  layout.guesses +=
      guess_line(str("label: ", layout.column_name(layout.label_columns[0])), "label");
}

// A MultiIndex has several, and so has a frame that was saved, read and saved again.
std::size_t count_unnamed_first(const TextLayout& layout) {
  std::size_t count = 0;
  while (count < layout.width && is_unnamed(layout, count)) ++count;
  return count + 2 <= layout.width ? count : std::min<std::size_t>({count, 1, layout.width - 1});
}

void assign_columns(TextLayout& layout, const CsvOptions& options, std::size_t written_width) {
  std::vector<Use> uses(layout.width, Use::data);
  for (const Column& column : options.skip) {
    // The empty columns that trailing delimiters make are gone already.
    const auto* index = std::get_if<std::int64_t>(&column.id);
    if (index != nullptr && *index >= std::ssize(uses) && std::cmp_less(*index, written_width)) {
      continue;
    }
    uses[resolve(layout, column, "skip")] = Use::skip;
  }
  const std::vector<Use> asked = uses;
  const std::size_t index_columns =
      options.index_column == false
          ? 0
          : std::max<std::size_t>(count_unnamed_first(layout), options.index_column ? 1 : 0);
  std::fill_n(uses.begin(), index_columns, Use::skip);
  choose_labels(layout, uses, options);

  std::vector<std::size_t> label_place(layout.width);
  for (std::size_t place = 0; const std::size_t column : layout.label_columns) {
    if (asked[column] == Use::skip || uses[column] == Use::label) {
      throw OptionError(str(layout.file, ": ", layout.column_name(column),
                            " is named twice in `label` and `skip`. Name it once."));
    }
    uses[column] = Use::label;
    label_place[column] = place++;
  }
  for (std::size_t column = 0; column < index_columns && !options.index_column; ++column) {
    if (asked[column] == Use::skip || uses[column] != Use::skip) continue;
    layout.guesses += guess_line(
        str("that column ", column, ", which has no name, is a row index, and skipped it"),
        "index_column");
  }

  for (std::size_t column = 0; column < layout.width; ++column) {
    const Use use = uses[column];
    if (use == Use::label || layout.stretches.empty() || layout.stretches.back().use != use) {
      layout.stretches.push_back(
          {use, column, 0, use == Use::label ? label_place[column] : layout.data_columns});
    }
    ++layout.stretches.back().count;
    if (use == Use::data) ++layout.data_columns;
  }
  if (layout.data_columns == 0 && layout.label_columns.empty()) {
    throw OptionError(str(layout.file, ": every column is skipped. Take some out of `skip`."));
  }
}

void note_guesses(TextLayout& layout, const Heading& heading, const std::string& encoding,
                  const CsvOptions& options) {
  std::string& lines = layout.guesses;
  if (!options.encoding) lines += guess_line("encoding: " + encoding, "encoding");
  if (!options.delimiter) {
    lines += guess_line("delimiter: " + delimiter_name(layout.syntax.delimiter), "delimiter");
  }
  if (!options.decimal) {
    lines +=
        guess_line(layout.syntax.decimal == ',' ? "decimal comma" : "decimal point", "decimal");
  }
  if (heading.title_lines > 0 && !options.skip_lines) {
    lines += guess_line(str("title lines: ", heading.title_lines), "skip_lines");
  }
  if (!options.header) {
    lines += guess_line(
        heading.header_line > 0 ? str("header: line ", heading.header_line) : "no header",
        "header");
  }
}

// No later pass sees the lines above the first sample.
void check_comments_above(const TextLayout& layout, const Excerpt& excerpt) {
  std::string_view text = excerpt.text.substr(0, layout.data_offset - excerpt.offset);
  for (std::int64_t line = excerpt.first_line; !text.empty();) {
    const Record record = *first_record(text, layout.syntax, false);
    if (record.kind == Record::Kind::comment) layout.require_plain_comment(record, line);
    text.remove_prefix(record.length);
    line += record.lines;
  }
}

}  // namespace

std::string TextLayout::column_name(std::size_t column) const {
  const bool named = column < names.size() && !names[column].empty();
  return str("column ", column, named ? str(" (", in_quotes(names[column]), ")") : "");
}

std::vector<std::string> TextLayout::names_in_use() const {
  if (names.empty()) return {};
  std::vector<std::string> used;
  for (const Stretch& stretch : stretches) {
    for (std::size_t i = 0; i < stretch.count && stretch.use == Use::data; ++i) {
      used.push_back(names[stretch.first_column + i]);
    }
  }
  for (const std::size_t column : label_columns) used.push_back(names[column]);
  return used;
}

void TextLayout::require_plain_comment(const Record& comment, std::int64_t line) const {
  if (!samples_may_start_with_hash) return;
  CellCutter cutter(comment.text, syntax);
  bool has_number = false;
  for (const Stretch& stretch : stretches) {
    for (std::size_t i = 0; i < stretch.count; ++i) {
      if (cutter.done()) return;
      const CellKind kind = kind_of(cutter.next().text, syntax.decimal);
      if (stretch.use == Use::data && kind == CellKind::text) return;
      has_number = has_number || is_number(kind);
    }
  }
  if (!has_number || cutter.rest().find_first_not_of(syntax.delimiter) != std::string_view::npos) {
    return;
  }
  throw DataError(str(file, ", line ", line, ": ", in_quotes(comment.text),
                      " could be a comment or a sample. Say which with `comments`."));
}

std::string decode_text(InputFile& file, const CsvOptions& options) {
  const Encoding found = encoding_of(file.head());
  std::string encoding = options.encoding.value_or(found == Encoding::utf16le   ? "utf-16le"
                                                   : found == Encoding::utf16be ? "utf-16be"
                                                                                : "utf-8");
  if (encoding == "utf-16le" || encoding == "utf-16be") {
    file.decode_as_utf16(encoding == "utf-16be");
  } else if (encoding != "utf-8" && encoding != "latin-1") {
    throw OptionError(
        str("`encoding` is ", in_quotes(encoding), ". Give utf-8, latin-1, utf-16le or utf-16be."));
  }
  return encoding;
}

TextFile examine_text(InputFile file, const CsvOptions& options) {
  check_options(options);
  // Options that say how the file is written vouch for it, whatever it looks like.
  const bool vouched = options.encoding || options.delimiter;
  if (!vouched && signature_of(file.head()).format != Format::text) {
    refuse_format(file, "a table of text");
  }
  std::string encoding = decode_text(file, options);

  TextLayout layout;
  layout.file = file.name();
  layout.latin1 = encoding == "latin-1";
  const Excerpt excerpt = peek_excerpt(file.input(), options, layout.file);
  if (encoding == "utf-8" && !is_utf8(excerpt.text)) encoding = "latin-1";
  const Table table = find_table(excerpt, options, layout.file);
  const Heading heading = table.width > 0 ? find_heading(table, options, layout.file) : Heading{};
  if (table.width == 0 || heading.first_data_row == table.rows.size()) {
    throw DataError(str(
        layout.file, " has no rows of data", heading.header_line > 0 ? ", only a header" : "",
        ". Check that whatever wrote it finished, and `header`, `skip_lines` and ", "`comments`."));
  }
  const Row& first = table.rows[heading.first_data_row];
  layout.syntax = table.syntax;
  layout.data_offset = first.offset;
  layout.data_line = first.line;
  layout.width = table.width;
  layout.names = heading.names;
  note_guesses(layout, heading, encoding, options);
  assign_columns(layout, options, first.cells.size());
  const Use first_use = layout.stretches[0].use;
  layout.samples_may_start_with_hash =
      !options.comments &&
      (first_use == Use::skip || (first_use == Use::label && first.kinds[0] == CellKind::text));
  check_comments_above(layout, excerpt);
  std::string data(excerpt.text.substr(first.offset - excerpt.offset));
  return {std::move(file), std::move(layout), std::move(data), excerpt.is_whole};
}

}  // namespace stoker
