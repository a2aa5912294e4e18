#include <algorithm>

#include "core/text.hpp"
#include "sources/text/guess/guesses.hpp"

namespace stoker {
namespace {

// Enough to outweigh title lines, and little enough to be examined in a millisecond or so.
bool is_enough(std::size_t bytes, std::size_t rows) {
  constexpr std::size_t kKibibyte = 1024;
  return (bytes >= 64 * kKibibyte && rows >= 12) || (bytes >= kKibibyte * kKibibyte && rows >= 3);
}

// Returns false if there is no more, or none worth waiting for. `partial` bytes are of no whole
// line.
bool read_more(InputFile& contents, std::size_t partial, std::size_t rows) {
  BufferedInput& input = contents.input();
  const std::size_t seen = input.peek(0).size();
  if (input.has_ended()) return false;
  if (contents.await(seen + std::max<std::size_t>(partial, 1)) || input.peek(0).size() > seen) {
    return true;
  }
  if (rows >= InputFile::kFewestLines) return false;
  static_cast<void>(input.peek(seen + 1));
  return true;
}

}  // namespace

FileSample peek_file_sample(InputFile& contents, const CsvOptions& options) {
  BufferedInput& input = contents.input();
  const std::string& file = contents.name();
  constexpr std::size_t kMaxSampledBytes = 2 * kMaxRecordBytes;
  // Under a delimiter that no text holds, only a line's first quote can join it to the next line.
  const Syntax lines{.delimiter = '\0',
                     .comments = options.comments.value_or(true),
                     .quotes = options.quotes.value_or(true)};
  FileSample file_sample;
  std::string_view text = input.peek(kByteOrderMark.size());
  std::size_t end = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  file_sample.offset = end;
  std::size_t rows = 0;
  std::size_t row_bytes = 0;
  for (std::int64_t line = 1; !is_enough(row_bytes, rows) && end < kMaxSampledBytes;) {
    const std::optional<Record> record =
        end < text.size() ? first_record(text.substr(end), lines, !input.has_ended())
                          : std::nullopt;
    if (!record) {
      if (!read_more(contents, text.size() - end, rows)) break;
      text = input.peek(0);
      continue;
    }
    // The rows above a stray quote can still be read. Its line stays, to be reported in its turn.
    if (record->kind == Record::Kind::unclosed_quote && rows > 0) {
      file_sample.dead_end = std::make_exception_ptr(unreadable(*record, file, line));
      end += std::min(record->text.find_first_of("\r\n"), record->text.size());
      break;
    }
    if (!record->is_readable()) throw unreadable(*record, file, line);
    end += record->length;
    line += record->lines;
    if (file_sample.first_line <= options.skip_lines.value_or(0)) {
      file_sample.offset = end;
      file_sample.first_line = line;
    } else if (record->kind == Record::Kind::cells) {
      ++rows;
      row_bytes += record->length;
    }
  }
  const bool heard = contents.await(end + 1);
  text = input.peek(0);
  file_sample.is_whole = heard && text.size() == end;
  file_sample.text = text.substr(file_sample.offset, end - file_sample.offset);
  return file_sample;
}

}  // namespace stoker
