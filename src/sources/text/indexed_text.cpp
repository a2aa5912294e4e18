#include "core/messages.hpp"
#include "sources/text/text_sources.hpp"

namespace stoker {
namespace {

// Only messages need line numbers, so only a few rows keep theirs.
constexpr std::size_t kRowsPerMilestone = 256;

struct Index {
  std::vector<std::uint64_t> offsets;
  std::vector<std::int64_t> milestone_lines;
};

class IndexedText final : public TextSource<RandomAccessSource> {
 public:
  IndexedText(SharedBytes contents, Index index, RowParser parser)
      : TextSource(std::move(parser), index.offsets.size()),
        contents_(std::move(contents)),
        index_(std::move(index)) {}

  Storage storage() const override { return {contents_.file_bytes()}; }

  std::string origin(std::int64_t row) const override {
    return formatted("{}, line {}", parser_.layout().file, line_of(row));
  }

  void locate(RowNumbers rows, Extents& out) const override {
    for (const std::int64_t row : rows) {
      const std::size_t end = row + 1 < size_ ? index_.offsets[row + 1] : contents_.bytes.size();
      contents_.locate(index_.offsets[row], end, out);
    }
  }

  void read(RowNumbers rows, RowRefs out) const override {
    out.watch(contents_.file);
    const ColumnSet columns = out.claim(rows.size());
    const std::string_view text = as_text(contents_.bytes);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Record record =
          *first_record(text.substr(index_.offsets[rows[i]]), parser_.layout().syntax, false);
      if (const auto fault =
              parser_.parse(record, columns.at(0, i), columns.at(out.fields() - 1, i))) {
        out.fail(i, std::make_exception_ptr(DataError(origin(rows[i]) + *fault)));
      }
    }
  }

 private:
  [[nodiscard]] std::int64_t line_of(std::size_t row) const {
    const std::size_t milestone = row / kRowsPerMilestone;
    const std::size_t begin = index_.offsets[milestone * kRowsPerMilestone];
    std::int64_t line = index_.milestone_lines[milestone];
    std::string_view between = as_text(contents_.bytes).substr(begin, index_.offsets[row] - begin);
    while (!between.empty()) {
      const Record record = *first_record(between, parser_.layout().syntax, false);
      between.remove_prefix(record.length);
      line += record.lines;
    }
    return line;
  }

  SharedBytes contents_;
  Index index_;
};

}  // namespace

Dataset index_text(TextFile file, const CsvOptions& options) {
  constexpr std::size_t kReportEvery = std::size_t{8} << 20;
  const TextLayout& layout = file.layout;
  const SharedBytes contents = file.contents.whole().from(layout.data_offset);
  const std::int64_t total = std::ssize(contents.bytes);

  Index index;
  LabelCounts counts(layout, options);
  std::size_t reported = 0;
  for_each_sample(as_text(contents.bytes), layout, layout.data_line,
                  [&](const Record& record, std::size_t offset, std::int64_t line) {
                    require_readable(record, layout.file, line);
                    if (index.offsets.size() % kRowsPerMilestone == 0) {
                      index.milestone_lines.push_back(line);
                    }
                    index.offsets.push_back(offset);
                    counts.count(record);
                    if (options.progress && offset >= reported + kReportEvery) {
                      reported = offset;
                      options.progress(static_cast<std::int64_t>(offset), total);
                    }
                  });
  if (options.progress) options.progress(total, total);
  index.offsets.shrink_to_fit();
  counts.require_sensible_guess();
  return make_dataset<IndexedText>(contents, std::move(index),
                                   RowParser(layout, counts.coding(), options));
}

Dataset open_csv(const std::filesystem::path& path, const CsvOptions& options) {
  return index_text(examine_text(InputFile(path), options), options);
}

}  // namespace stoker
