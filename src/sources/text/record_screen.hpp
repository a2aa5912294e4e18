#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/text.hpp"
#include "sources/text/text_layout.hpp"

namespace stoker {

/// Throws DataError if `comment` could as well be a sample.
void require_plain_comment(const TextLayout& layout, const Record& comment, std::int64_t line);

/// Whether `text` is the header again, as in files that were joined.
bool repeats_header(const TextLayout& layout, std::string_view text);

/// Decides which records are samples, and remembers what was odd. One screen sees one pass, in
/// order. It cuts the cells of no ordinary record.
class RecordScreen {
 public:
  enum class Verdict {
    take,
    skip,
    gap,  ///< Take an empty record, as if at `gap()`, and then ask about this one again.
  };

  struct Place {
    std::size_t offset = 0;  ///< Only handed back.
    std::int64_t line = 0;
  };

  /// What becomes of a record in which a quoted cell has taken in other rows.
  enum class JoinedRows { doubt, refuse };

  /// `layout` must outlive the screen.
  RecordScreen(const TextLayout& layout, JoinedRows joined_rows)
      : layout_(layout), joined_rows_(joined_rows) {}

  /// For a record that `is_readable`. Throws DataError to refuse it; the next can still be judged.
  Verdict judge(const Record& record, Place place) {
    const bool ordinary = record.kind == Record::Kind::cells && record.lines == 1 &&
                          open_blanks_ == 0 && !ends_like_header(record.text);
    return ordinary ? Verdict::take : judge_odd(record, place);
  }

  [[nodiscard]] Place gap() const { return first_open_blank_; }
  [[nodiscard]] bool saw_joined_rows() const { return joined_.count > 0; }

  /// Lines for the description, about the records so far.
  [[nodiscard]] std::string doubts() const;

 private:
  struct Sightings {
    std::int64_t count = 0;
    std::int64_t first_line = 0;

    void add(std::int64_t line, std::int64_t more = 1);
    [[nodiscard]] std::string place(const TextLayout& layout) const;
  };

  [[nodiscard]] bool ends_like_header(std::string_view text) const {
    const std::string& header = layout_.header;
    return !header.empty() && text.size() - header.size() <= kByteOrderMark.size() &&
           text.back() == header.back();
  }

  Verdict judge_odd(const Record& record, Place place);

  const TextLayout& layout_;
  JoinedRows joined_rows_;
  std::int64_t open_blanks_ = 0;  // since the last sample; harmless unless another follows
  Place first_open_blank_;
  Sightings blanks_;
  Sightings headers_;
  Sightings joined_;
};

}  // namespace stoker
