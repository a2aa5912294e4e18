#include "sources/text/text_scan.hpp"

#include "sources/text/doubts/doubts.hpp"
#include "sources/text/record_screen.hpp"

namespace stoker {
namespace {

// Looking into every row would cost as much as reading it. Identifiers fill their column or grow
// down it, and a lone one tends to make its row the longest so far.
class RoundingProbe {
 public:
  RoundingProbe(const TextLayout& layout, DType dtype)
      : layout_(layout), done_(dtype != DType::f32) {}

  void offer(std::string_view text, std::size_t row, RecordScreen::Place place) {
    constexpr std::size_t kStartBytes = std::size_t{64} << 10;
    constexpr std::size_t kRowsPerLook = 1024;
    if (text.size() > longest_ || row % kRowsPerLook == 0 || place.offset < kStartBytes) {
      look(text, place.line);
    }
  }

  void look(std::string_view text, std::int64_t line) {
    longest_ = std::max(longest_, text.size());
    if (done_) return;
    doubt_ = doubt_rounding(layout_, text, line);
    done_ = !doubt_.empty();
  }

  [[nodiscard]] const std::string& doubt() const { return doubt_; }

 private:
  const TextLayout& layout_;
  bool done_;
  std::size_t longest_ = 0;
  std::string doubt_;
};

}  // namespace

std::int64_t TextIndex::line_of(std::size_t row, std::string_view text,
                                const Syntax& syntax) const {
  const std::size_t milestone = row / kRowsPerMilestone;
  const std::size_t begin = offsets[milestone * kRowsPerMilestone];
  std::int64_t line = milestone_lines[milestone];
  if (milestone + 1 < milestone_lines.size() &&
      milestone_lines[milestone + 1] - line == kRowsPerMilestone) {
    return line + static_cast<std::int64_t>(row % kRowsPerMilestone);  // a line for each row
  }
  for (std::string_view between = text.substr(begin, offsets[row] - begin); !between.empty();) {
    const Record record = *first_record(between, syntax, false);
    between.remove_prefix(record.length);
    line += record.lines;
  }
  return line;
}

TextScan scan_text(std::string_view text, bool is_whole, const TextLayout& layout,
                   const CsvOptions& options, const Progress& progress) {
  constexpr std::size_t kReportEvery = std::size_t{8} << 20;
  TextScan scan{.labels = {layout, options}, .categories = {layout, options}};
  TextIndex& index = scan.index;
  RecordScreen screen(layout, RecordScreen::JoinedRows::doubt);
  RoundingProbe rounding(layout, options.dtype);
  std::size_t reported = 0;
  for (RecordScreen::Place next{0, layout.data_line}; next.offset < text.size();) {
    Record record = *first_record(text.substr(next.offset), layout.syntax, false);
    if (!record.is_readable()) {
      scan.dead_end = std::make_exception_ptr(unreadable(record, layout.file, next.line));
      break;
    }
    RecordScreen::Place place = next;
    const RecordScreen::Verdict verdict = screen.judge(record, place);
    if (verdict == RecordScreen::Verdict::gap) {
      record = kEmptyRecord;
      place = screen.gap();
    } else {
      next = {next.offset + record.length, next.line + record.lines};
      if (verdict == RecordScreen::Verdict::skip) continue;
    }
    const std::size_t row = index.offsets.size();
    if (row % TextIndex::kRowsPerMilestone == 0) index.milestone_lines.push_back(place.line);
    index.offsets.push_back(place.offset);
    scan.labels.count(record, place.line);
    scan.categories.count(record);
    rounding.offer(record.text, row, place);
    if (progress && place.offset >= reported + kReportEvery) {
      reported = place.offset;
      progress(static_cast<std::int64_t>(reported), std::ssize(text));
    }
  }

  scan.saw_joined_rows = screen.saw_joined_rows();
  scan.doubts = screen.doubts();
  if (const std::size_t rows = index.offsets.size(); rows > 0) {
    const RowText row_text = [&](std::size_t row) {
      return index.text_of(row, text, layout.syntax);
    };
    if (!scan.dead_end) scan.doubts += doubt_text_columns(layout, row_text, rows);
    const std::int64_t last_line = index.line_of(rows - 1, text, layout.syntax);
    rounding.look(row_text(rows - 1), last_line);
    if (is_whole && !scan.dead_end) scan.doubts += doubt_totals(layout, row_text, rows, last_line);
  }
  scan.doubts += rounding.doubt() + scan.categories.doubts() + scan.labels.doubts();
  return scan;
}

}  // namespace stoker
