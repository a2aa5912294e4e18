#pragma once

#include "core/messages.hpp"
#include "dataset/internals.hpp"
#include "sources/text/guess/guess_layout.hpp"
#include "sources/text/parse/row_parser.hpp"

namespace stoker {

/// What indexed and streamed text say about themselves.
template <class Base>
class TextSource : public Base {
 public:
  TextSource(RowParser parser, std::optional<std::int64_t> size)
      : Base(parser.schema(), size), parser_(std::move(parser)) {}

  std::string describe() const override {
    const TextLayout& layout = parser_.layout();
    return formatted("{} text {}{}{}{}", this->size() ? "indexed" : "streamed", layout.file,
                     layout.guesses, parser_.labels().guesses, layout.doubts);
  }
  std::vector<std::string> class_names() const override { return parser_.labels().classes; }
  std::vector<std::vector<std::string>> vocabularies() const override {
    return names_in(parser_.vocabularies());
  }

  std::vector<std::string> column_names(std::size_t field) const override {
    const TextLayout& layout = parser_.layout();
    if (layout.names.empty()) return {};
    const std::string& name = this->schema()[field].name;
    const std::vector<std::size_t>& columns = name == "data"    ? layout.data_columns
                                              : name == "label" ? layout.label_columns
                                                                : layout.category_columns;
    std::vector<std::string> names(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) names[i] = layout.names[columns[i]];
    return names;
  }

 protected:
  RowParser parser_;
};

/// Scans all of `file`, so that it can be read in any order.
Dataset index_text(TextFile file, const CsvOptions& options);

/// Scans only its start, so `options` must list any names.
Dataset stream_text(TextFile file, const CsvOptions& options);

}  // namespace stoker
