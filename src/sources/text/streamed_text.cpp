#include <mutex>
#include <tuple>

#include "core/messages.hpp"
#include "sources/text/stream_parser.hpp"
#include "sources/text/text_scan.hpp"
#include "sources/text/text_sources.hpp"

namespace stoker {
namespace {

class StreamedText final : public TextSource<RowSource> {
 public:
  StreamedText(InputFile file, RowParser parser, CsvOptions options,
               RecordScreen::JoinedRows joined_rows)
      : TextSource(std::move(parser), std::nullopt),
        options_(std::move(options)),
        joined_rows_(joined_rows) {
    options_.vocabularies = {};  // the parser has them, and each pass copies the options
    if (file.can_reopen()) {
      path_ = file.file().path();
      version_ = file.file().version();
      inode_ = keep_inode(file.file());
    } else {
      pipe_.emplace(std::move(file));
    }
  }

  Storage storage() const override { return {.parses_in_parallel = true}; }

  std::unique_ptr<Reader> open(const Access& access) const override {
    return parse_stream({take_file(), parser_.layout(), options_, joined_rows_}, parser_, access);
  }

 private:
  [[nodiscard]] InputFile take_file() const {
    if (!path_.empty()) {
      InputFile file(path_);
      if (file.file().version() != version_) return replacement(std::move(file));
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

  // Another file has been renamed to the path, or else this one has been written to.
  [[nodiscard]] InputFile replacement(InputFile file) const {
    const TextLayout& old = parser_.layout();
    if (file.file().version().value_or(FileVersion{}).inode == version_->inode) {
      refuse_changed(old.file);
    }
    TextFile text = examine_text(std::move(file), options_);
    const auto essentials = [](const TextLayout& layout) {
      return std::tie(layout.syntax.delimiter, layout.syntax.decimal, layout.data_offset,
                      layout.width, layout.names, layout.label_columns);
    };
    if (essentials(text.layout) == essentials(old)) return std::move(text.contents);
    throw data_error("{} has been replaced by a file with another layout. Open it again.",
                     old.file);
  }

  CsvOptions options_;
  RecordScreen::JoinedRows joined_rows_;
  std::filesystem::path path_;
  std::optional<FileVersion> version_;
  std::shared_ptr<const void> inode_;
  mutable std::mutex mutex_;
  mutable std::optional<InputFile> pipe_;
};

}  // namespace

Dataset stream_text(TextFile file, const CsvOptions& options) {
  if (!options.categorical.empty() && options.vocabularies.empty()) {
    throw option_error(
        "{} has categorical columns, which a stream cannot number before it has seen them all. "
        "Give {}, or use open_csv.",
        file.layout.file, Option("vocabularies"));
  }
  TextScan scan = scan_text(file.sampled_rows, file.sampled_all, file.layout, options);
  if (file.sampled_all) scan.labels.require_sensible_guess();
  if (scan.labels.needs_classes()) {
    throw option_error(
        "{} has text labels, which a stream cannot number before it has seen them all. List them "
        "in {} (so far: {}), or use open_csv.",
        file.layout.file, Option("classes"), quoted_list(scan.labels.names()));
  }
  file.layout.doubts += scan.doubts;
  if (!file.sampled_all) {
    file.layout.guesses +=
        formatted("\n  examined only the first {} samples", scan.index.offsets.size());
  }
  // No doubt can be added later, and rows must not vanish without a word.
  const auto joined_rows =
      scan.saw_joined_rows ? RecordScreen::JoinedRows::doubt : RecordScreen::JoinedRows::refuse;
  RowParser parser(file.layout, scan.labels.coding(), std::move(scan.categories).vocabularies(),
                   options);
  return make_dataset<StreamedText>(std::move(file.contents), std::move(parser), options,
                                    joined_rows);
}

}  // namespace stoker
