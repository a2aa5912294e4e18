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
    const std::string& name = this->schema()[field].name;
    return names_of(parser_.layout(), name == "data"    ? ColumnUse::data
                                      : name == "label" ? ColumnUse::label
                                                        : ColumnUse::category);
  }

 protected:
  RowParser parser_;
};

/// Scans all of `file`, so that it can be read in any order.
Dataset index_text(TextFile file, const CsvOptions& options);

/// Scans only its start, so `options` must list any names.
Dataset stream_text(TextFile file, const CsvOptions& options);

}  // namespace stoker
