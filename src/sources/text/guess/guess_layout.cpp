#include "sources/text/guess/guess_layout.hpp"

#include "core/messages.hpp"
#include "core/text.hpp"
#include "sources/formats.hpp"
#include "sources/text/guess/guesses.hpp"
#include "sources/text/record_screen.hpp"

namespace stoker {
namespace {

void check_options(const CsvOptions& options) {
  constexpr std::string_view kInNumbersOrLines("0123456789+-.eE\"\r\n\0", 19);
  if (options.delimiter && kInNumbersOrLines.find(*options.delimiter) != std::string_view::npos) {
    throw option_error("{} is {}, which cannot separate numbers. Give another.",
                       Option("delimiter"), in_quotes(std::string{*options.delimiter}));
  }
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    throw option_error("{} is {}. Give '.' or ','.", Option("decimal"),
                       in_quotes(std::string{*options.decimal}));
  }
  if (options.skip_lines.value_or(0) < 0) {
    throw option_error("{} is {}. Give 0 or more.", Option("skip_lines"), *options.skip_lines);
  }
}

std::string delimiter_name(char delimiter) {
  return delimiter == ' '    ? "whitespace"
         : delimiter == '\t' ? "tab"
                             : in_quotes(std::string{delimiter});
}

void note_guesses(TextLayout& layout, const Heading& heading, const std::string& encoding,
                  const CsvOptions& options) {
  const Syntax& syntax = layout.syntax;
  std::string& lines = layout.guesses;
  if (!options.encoding) lines += guess_line(Option("encoding"), "encoding: {}", encoding);
  if (!options.delimiter) {
    lines += guess_line(Option("delimiter"), "delimiter: {}", delimiter_name(syntax.delimiter));
  }
  if (!options.decimal) {
    lines += guess_line(Option("decimal"), "decimal {}", syntax.decimal == ',' ? "comma" : "point");
  }
  if (heading.title_lines > 0 && !options.skip_lines) {
    lines += guess_line(Option("skip_lines"), "title lines: {}", heading.title_lines);
  }
  if (!options.header) {
    lines += heading.header_line > 0
                 ? guess_line(Option("header"), "header: line {}", heading.header_line)
                 : guess_line(Option("header"), "no header");
  }
}

// Throws for what no later pass will see: `text` is all that comes before the first sample.
void check_preamble(std::string_view text, const TextLayout& layout, std::int64_t line) {
  while (!text.empty()) {
    const Record record = *first_record(text, layout.syntax, false);
    if (!record.is_readable()) throw unreadable(record, layout.file, line);
    if (record.kind == Record::Kind::comment) require_plain_comment(layout, record, line);
    text.remove_prefix(record.length);
    line += record.lines;
  }
}

}  // namespace

std::string decode_text(InputFile& file, const CsvOptions& options) {
  std::string encoding = options.encoding.value_or(encoding_of(file.head()));
  if (encoding == "latin-1") {
    // Decoded, such a delimiter would be two bytes. Names are taken for Latin-1 in any case.
    if (static_cast<unsigned char>(options.delimiter.value_or(',')) >= 0x80) return encoding;
    if (file.head().starts_with(kByteOrderMark)) file.input().consume(kByteOrderMark.size());
  }
  if (options.encoding || encoding != "utf-8") file.decode_from({encoding, !options.encoding});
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
  const FileSample file_sample = peek_file_sample(file, options);
  if (encoding == "utf-8" && !is_utf8(file_sample.text)) encoding = "latin-1";
  const Table table = find_table(file_sample, options, layout.file);
  const Heading heading = table.width > 0 ? find_heading(table, options, layout.file) : Heading{};
  layout.syntax = table.syntax;
  if (table.width == 0 || heading.first_data_row == table.rows.size()) {
    check_preamble(file_sample.text, layout, file_sample.first_line);
    throw data_error(
        "{} has no rows of data{}. Check that whatever wrote it finished, and {}, {} and {}.",
        layout.file, heading.header_line > 0 ? ", only a header" : "", Option("header"),
        Option("skip_lines"), Option("comments"));
  }
  const Row& first = table.rows[heading.first_data_row];
  layout.quotes_given = options.quotes.has_value();
  layout.data_offset = first.offset;
  layout.data_line = first.line;
  layout.width = table.width;
  layout.names = heading.names;
  note_guesses(layout, heading, encoding, options);
  assign_columns(layout, options, first.cells.size());
  const ColumnUse first_use = layout.uses[0];
  layout.samples_may_start_with_hash =
      !options.comments && (first_use == ColumnUse::skip || first_use == ColumnUse::category ||
                            (first_use == ColumnUse::label && first.kinds[0] == CellKind::text));
  judge_odd_lines(layout, file_sample, table, heading, options);
  const std::string_view above = file_sample.text.substr(0, first.offset - file_sample.offset);
  check_preamble(above, layout, file_sample.first_line);
  std::string data(file_sample.text.substr(above.size()));
  return {std::move(file), std::move(layout), std::move(data), file_sample.is_whole,
          file_sample.dead_end};
}

}  // namespace stoker
