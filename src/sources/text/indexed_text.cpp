#include "core/messages.hpp"
#include "core/text.hpp"
#include "sources/text/text_scan.hpp"
#include "sources/text/text_sources.hpp"

namespace stoker {
namespace {

class IndexedText final : public TextSource<RandomAccessSource> {
 public:
  IndexedText(SharedBytes contents, TextIndex index, RowParser parser)
      : TextSource(std::move(parser), index.offsets.size()),
        contents_(std::move(contents)),
        index_(std::move(index)) {}

  Storage storage() const override { return {contents_.file_bytes()}; }

  std::string origin(std::int64_t row) const override {
    if (contents_.file != nullptr) contents_.file->require_unchanged();
    return place_of(row);
  }

  void locate(RowNumbers rows, Extents& out) const override {
    for (const std::int64_t row : rows) {
      contents_.locate(index_.offsets[row], end_of(row), out);
    }
  }

  void read(RowNumbers rows, RowRefs out) const override {
    out.watch(contents_.file);
    const ColumnSet columns = out.claim(rows.size());
    const std::string_view text = as_text(contents_.bytes);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::string_view record = index_.text_of(rows[i], text, parser_.layout().syntax);
      if (const auto fault = parser_.parse(record, columns, i)) {
        out.fail(i, Fault::bad_row(DataError(place_of(rows[i]) + *fault)));
      }
    }
  }

 private:
  [[nodiscard]] std::string place_of(std::int64_t row) const {
    const TextLayout& layout = parser_.layout();
    return formatted("{}, line {}", layout.file,
                     index_.line_of(row, as_text(contents_.bytes), layout.syntax));
  }

  [[nodiscard]] std::size_t end_of(std::int64_t row) const {
    return row + 1 < size_ ? index_.offsets[row + 1] : contents_.bytes.size();
  }

  SharedBytes contents_;
  TextIndex index_;
};

}  // namespace

Dataset index_text(TextFile file, const CsvOptions& options) {
  // The number of rows would be wrong, so not even those above a dead end are offered.
  if (file.dead_end) std::rethrow_exception(file.dead_end);
  const SharedBytes contents = file.contents.whole(options.progress).from(file.layout.data_offset);
  TextScan scan = scan_text(as_text(contents.bytes), true, file.layout, options, options.progress);
  if (scan.dead_end) std::rethrow_exception(scan.dead_end);
  if (options.progress) options.progress(std::ssize(contents.bytes), std::ssize(contents.bytes));
  scan.index.offsets.shrink_to_fit();
  scan.labels.require_sensible_guess();
  file.layout.doubts += scan.doubts;
  return make_dataset<IndexedText>(contents, std::move(scan.index),
                                   RowParser(file.layout, scan.labels.coding(),
                                             std::move(scan.categories).vocabularies(), options));
}

}  // namespace stoker
