#include <mutex>

#include "core/messages.hpp"
#include "sources/formats.hpp"
#include "sources/text/record_screen.hpp"
#include "sources/text/text_scan.hpp"
#include "sources/text/text_sources.hpp"

namespace stoker {
namespace {

class TextReader final : public SequentialSource::Reader {
 public:
  TextReader(InputFile file, const RowParser& parser, const CsvOptions& options,
             RecordScreen::JoinedRows joined_rows)
      : file_(std::move(file)),
        parser_(parser),
        counts_(parser.layout(), options),
        screen_(parser.layout(), joined_rows),
        line_(parser.layout().data_line) {
    const std::size_t offset = parser.layout().data_offset;
    file_.input().consume(std::min(offset, file_.input().peek(offset).size()));
  }

  // An error that leaves the input where it is comes again on every later call.
  bool read(Columns out) override {
    const TextLayout& layout = parser_.layout();
    if (dead_end_) std::rethrow_exception(dead_end_);
    while (const std::optional<Record> record = next_record()) {
      if (!record->is_readable()) {
        // Finding that out again would mean searching up to the limit of a line.
        dead_end_ = std::make_exception_ptr(unreadable(*record, layout.file, line_));
        std::rethrow_exception(dead_end_);
      }
      const std::int64_t line = line_;
      RecordScreen::Verdict verdict{};
      try {
        verdict = screen_.judge(*record, {.line = line});
      } catch (const DataError&) {
        move_past(*record);
        throw;
      }
      if (verdict == RecordScreen::Verdict::gap) return take(kEmptyRecord, screen_.gap().line, out);
      move_past(*record);
      if (verdict == RecordScreen::Verdict::take) return take(*record, line, out);
    }
    if (counts_.is_suspect()) counts_.require_sensible_guess();
    return false;
  }

 private:
  void move_past(const Record& record) {
    line_ += record.lines;
    file_.input().consume(record.length);
  }

  bool take(const Record& record, std::int64_t line, Columns out) {
    if (counts_.is_suspect()) counts_.count(record);
    const auto fault = parser_.parse(record, out.front().data(), out.back().data());
    if (fault) throw data_error("{}, line {}{}", parser_.layout().file, line, *fault);
    return true;
  }

  std::optional<Record> next_record() {
    BufferedInput& input = file_.input();
    // Doubling keeps the time linear in a long line; a short one is passed on as soon as it ends.
    constexpr std::size_t kShortLine = 4096;
    for (std::string_view text = input.peek(1); !text.empty();
         text = input.peek(text.size() + (text.size() < kShortLine ? 1 : text.size()))) {
      if (auto record = first_record(text, parser_.layout().syntax, !input.has_ended())) {
        return record;
      }
    }
    return std::nullopt;
  }

  InputFile file_;
  const RowParser& parser_;
  LabelCounts counts_;
  RecordScreen screen_;
  std::int64_t line_;
  std::exception_ptr dead_end_;
};

class StreamedText final : public TextSource<RowSource> {
 public:
  StreamedText(InputFile file, RowParser parser, CsvOptions options,
               RecordScreen::JoinedRows joined_rows)
      : TextSource(std::move(parser), std::nullopt),
        options_(std::move(options)),
        joined_rows_(joined_rows) {
    if (file.can_reopen()) {
      path_ = file.path();
    } else {
      pipe_.emplace(std::move(file));
    }
  }

  std::unique_ptr<Reader> open(Access /*access*/) const override {
    return adapt_reader(std::make_unique<TextReader>(take_file(), parser_, options_, joined_rows_));
  }

 private:
  [[nodiscard]] InputFile take_file() const {
    if (!path_.empty()) {
      InputFile file(path_);
      decode_text(file, options_);
      return file;
    }
    const std::scoped_lock lock(mutex_);
    if (!pipe_) {
      throw data_error(
          "{} is a pipe, and cannot be read a second time. Save it to a file, or use open_csv, "
          "which does so.",
          parser_.layout().file);
    }
    return *std::exchange(pipe_, std::nullopt);
  }

  CsvOptions options_;
  RecordScreen::JoinedRows joined_rows_;
  std::filesystem::path path_;
  mutable std::mutex mutex_;
  mutable std::optional<InputFile> pipe_;
};

TextScan scan_start(const TextFile& file, const CsvOptions& options) {
  return scan_text(file.sampled_rows, file.sampled_all, file.layout, options);
}

Dataset stream_text(TextFile file, const CsvOptions& options) {
  const TextScan scan = scan_start(file, options);
  const LabelCounts& counts = scan.counts;
  if (file.sampled_all) counts.require_sensible_guess();
  if (counts.needs_classes()) {
    throw option_error(
        "{} has text labels, which a stream cannot number before it has seen them all. List them "
        "in {} (so far: {}), or use open_csv.",
        file.layout.file, Option("classes"), quoted_list(counts.names()));
  }
  file.layout.doubts += scan.doubts;
  if (!file.sampled_all) {
    file.layout.guesses +=
        formatted("\n  examined only the first {} samples", scan.index.offsets.size());
  }
  // No doubt can be added later, and rows must not vanish without a word.
  const auto joined_rows =
      scan.saw_joined_rows ? RecordScreen::JoinedRows::doubt : RecordScreen::JoinedRows::refuse;
  return make_dataset<StreamedText>(std::move(file.contents),
                                    RowParser(file.layout, counts.coding(), options), options,
                                    joined_rows);
}

}  // namespace

Dataset stream_csv(const std::filesystem::path& path, const CsvOptions& options) {
  return stream_text(examine_text(InputFile(path), options), options);
}

Dataset read_text(InputFile file, const CsvOptions& options) {
  TextFile text = examine_text(std::move(file), options);
  const bool indexed =
      text.contents.can_reopen() || scan_start(text, options).counts.needs_classes();
  return (indexed ? index_text : stream_text)(std::move(text), options);
}

}  // namespace stoker
