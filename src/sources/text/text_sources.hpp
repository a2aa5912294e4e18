#pragma once

#include "sources/text/label_census.hpp"
#include "sources/text/text_layout.hpp"
#include "stoker/dataset.hpp"

namespace stoker {

Dataset index_text(TextFile file, const CsvOptions& options);

/// Calls `use(record, offset, line)` for each sample of `text`, which starts at line `line`.
template <class Use>
void for_each_sample(std::string_view text, const TextLayout& layout, std::int64_t line,
                     const Use& use) {
  for (std::size_t at = 0; at < text.size();) {
    const Record record = *first_record(text.substr(at), layout.syntax, false);
    if (record.kind == Record::Kind::comment) {
      layout.require_plain_comment(record, line);
    } else if (record.kind != Record::Kind::blank) {
      use(record, at, line);
    }
    at += record.length;
    line += record.lines;
  }
}

}  // namespace stoker
