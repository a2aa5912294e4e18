#include <mutex>

#include "core/messages.hpp"
#include "sources/formats.hpp"
#include "sources/text/text_sources.hpp"

namespace stoker {
namespace {

class TextReader final : public SequentialSource::Reader {
 public:
  TextReader(InputFile file, const RowParser& parser, const CsvOptions& options)
      : file_(std::move(file)),
        parser_(parser),
        counts_(parser.layout(), options),
        line_(parser.layout().data_line) {
    const std::size_t offset = parser.layout().data_offset;
    file_.input().consume(std::min(offset, file_.input().peek(offset).size()));
  }

  // An error that leaves the input where it is comes again on every later call.
  bool read(Columns out) override {
    const TextLayout& layout = parser_.layout();
    while (const std::optional<Record> record = next_record()) {
      require_readable(*record, layout.file, line_);
      const std::int64_t line = std::exchange(line_, line_ + record->lines);
      file_.input().consume(record->length);
      if (record->kind == Record::Kind::comment) require_plain_comment(layout, *record, line);
      if (record->kind != Record::Kind::cells) continue;
      if (counts_.is_suspect()) counts_.count(*record);
      const auto fault = parser_.parse(*record, out.front().data(), out.back().data());
      if (fault) throw data_error("{}, line {}{}", layout.file, line, *fault);
      return true;
    }
    if (counts_.is_suspect()) counts_.require_sensible_guess();
    return false;
  }

 private:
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
  std::int64_t line_;
};

class StreamedText final : public TextSource<RowSource> {
 public:
  StreamedText(InputFile file, RowParser parser, CsvOptions options)
      : TextSource(std::move(parser), std::nullopt), options_(std::move(options)) {
    if (file.can_reopen()) {
      path_ = file.file().path();
      version_ = file.file().version();
    } else {
      pipe_.emplace(std::move(file));
    }
  }

  std::unique_ptr<Reader> open(const Access& access) const override {
    InputFile file = take_file();
    file.file().give_up_on(access.stop);
    return adapt_reader(std::make_unique<TextReader>(std::move(file), parser_, options_), access);
  }

 private:
  [[nodiscard]] InputFile take_file() const {
    if (!path_.empty()) {
      if (version_of(-1, path_) != version_) refuse_changed(parser_.layout().file);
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
  std::filesystem::path path_;
  std::optional<FileVersion> version_;
  mutable std::mutex mutex_;
  mutable std::optional<InputFile> pipe_;
};

LabelCounts count_sampled_labels(const TextFile& file, const CsvOptions& options) {
  LabelCounts counts(file.layout, options);
  for_each_sample(file.sampled_rows, file.layout, file.layout.data_line,
                  [&](const Record& record, std::size_t /*offset*/, std::int64_t /*line*/) {
                    if (record.kind == Record::Kind::cells) counts.count(record);
                  });
  return counts;
}

Dataset stream_text(TextFile file, const CsvOptions& options) {
  const LabelCounts counts = count_sampled_labels(file, options);
  if (file.sampled_all) counts.require_sensible_guess();
  if (counts.needs_classes()) {
    throw option_error(
        "{} has text labels, which a stream cannot number before it has seen them all. List them "
        "in {} (so far: {}), or use open_csv.",
        file.layout.file, Option("classes"), quoted_list(counts.names()));
  }
  return make_dataset<StreamedText>(std::move(file.contents),
                                    RowParser(file.layout, counts.coding(), options), options);
}

}  // namespace

Dataset stream_csv(const std::filesystem::path& path, const CsvOptions& options) {
  return stream_text(examine_text(InputFile(path), options), options);
}

Dataset read_text(InputFile file, const CsvOptions& options) {
  TextFile text = examine_text(std::move(file), options);
  const bool indexed =
      text.contents.can_reopen() || count_sampled_labels(text, options).needs_classes();
  return (indexed ? index_text : stream_text)(std::move(text), options);
}

}  // namespace stoker
