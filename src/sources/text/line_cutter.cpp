#include "sources/text/line_cutter.hpp"

#include <algorithm>

namespace stoker {

LineCutter::LineCutter(InputFile file, const TextLayout& layout, const CsvOptions& options,
                       RecordScreen::JoinedRows joined_rows)
    : file_(std::move(file)),
      layout_(layout),
      labels_(layout, options),
      screen_(layout, joined_rows),
      line_(layout.data_line) {
  file_.input().consume(
      std::min(layout.data_offset, file_.input().peek(layout.data_offset).size()));
}

void LineCutter::cut(std::size_t most, Lines& out) noexcept {
  out.text.clear();
  out.lines.clear();
  out.dead_end = error_of([&] { add_lines(most, out); });
  if (out.dead_end) out.is_last = true;
}

void LineCutter::add_lines(std::size_t most, Lines& out) {
  // Small enough to be parsed from the cache of the core that has cut it.
  constexpr std::size_t kMostText = std::size_t{256} << 10;
  // Past this, doubling keeps the time linear; a shorter line is passed on as soon as it ends.
  constexpr std::size_t kLongLine = std::size_t{1} << 20;
  BufferedInput& input = file_.input();
  while (out.lines.size() < most && out.text.size() < kMostText) {
    const std::string_view text = input.peek(0);
    if (text.empty() && input.has_ended()) {
      if (labels_.is_suspect()) labels_.require_sensible_guess();
      out.is_last = true;
      return;
    }
    const auto record =
        text.empty() ? std::nullopt : first_record(text, layout_.syntax, !input.has_ended());
    if (!record) {
      if (!out.lines.empty() && !file_.can_reopen()) return;
      static_cast<void>(input.peek(text.size() + (text.size() < kLongLine ? 1 : text.size())));
      continue;
    }
    if (!record->is_readable()) throw unreadable(*record, layout_.file, line_);
    screen(*record, out);
  }
}

void LineCutter::screen(const Record& record, Lines& out) {
  auto verdict = RecordScreen::Verdict::skip;
  if (const auto error = error_of([&] { verdict = screen_.judge(record, {.line = line_}); })) {
    // An ambiguous line may hold good rows, so it is not one to replace or leave out.
    out.lines.push_back({0, 0, line_, std::make_unique<Fault>(Fault::failure(error))});
  }
  if (verdict == RecordScreen::Verdict::gap) return add(kEmptyRecord, screen_.gap().line, out);
  if (verdict == RecordScreen::Verdict::take) add(record, line_, out);
  line_ += record.lines;
  file_.input().consume(record.length);
}

void LineCutter::add(const Record& record, std::int64_t line, Lines& out) {
  if (labels_.is_suspect()) labels_.count(record, line);
  out.text += record.text;
  out.lines.push_back({out.text.size() - record.text.size(), record.text.size(), line, nullptr});
}

}  // namespace stoker
