#include "sources/text/text_layout.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "sources/signature.hpp"
#include "sources/text/column_uses.hpp"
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
  // No later pass sees the comments above the first sample.
  const std::string_view above = excerpt.text.substr(0, first.offset - excerpt.offset);
  for_each_sample(above, layout, excerpt.first_line, [](const auto&... /*title or header*/) {});
  std::string data(excerpt.text.substr(above.size()));
  return {std::move(file), std::move(layout), std::move(data), excerpt.is_whole};
}

}  // namespace stoker
