#pragma once

#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "core/fault.hpp"
#include "io/input_file.hpp"
#include "sources/text/label_scan.hpp"
#include "sources/text/record_screen.hpp"

namespace stoker {

/// Some consecutive samples of a stream, as text.
struct Lines {
  struct Line {
    std::size_t offset;  ///< In `text`.
    std::size_t size;
    std::int64_t number;
    std::unique_ptr<const Fault> fault;
  };

  std::string text;
  std::vector<Line> lines;
  bool is_last = false;
  std::exception_ptr dead_end;  ///< Why there is no way on, if they are the last before the end.
};

/// One pass over a stream, which finds its samples and parses none. Threading: one at a time.
class LineCutter {
 public:
  /// `layout` and `options` must outlive it.
  LineCutter(InputFile file, const TextLayout& layout, const CsvOptions& options,
             RecordScreen::JoinedRows joined_rows);

  [[nodiscard]] const InputFile& file() const { return file_; }

  /// Replaces `out` by up to `most` samples. It waits for a pipe only while it has none.
  void cut(std::size_t most, Lines& out) noexcept;

 private:
  void add_lines(std::size_t most, Lines& out);
  void screen(const Record& record, Lines& out);
  void add(const Record& record, std::int64_t line, Lines& out);

  InputFile file_;
  const TextLayout& layout_;
  LabelScan labels_;
  RecordScreen screen_;
  std::int64_t line_;
};

}  // namespace stoker
