#pragma once

#include "dataset/internals.hpp"
#include "sources/text/guess/guess_layout.hpp"
#include "sources/text/guess/label_counts.hpp"
#include "sources/text/parse/row_parser.hpp"

namespace stoker {

/// What indexed and streamed text say about themselves.
template <class Base>
class TextSource : public Base {
 public:
  TextSource(RowParser parser, std::optional<std::int64_t> size)
      : Base(parser.schema(), size), parser_(std::move(parser)) {}

  std::string describe() const override {
    return parser_.describe(this->size() ? "indexed" : "streamed");
  }
  std::vector<std::string> class_names() const override { return parser_.classes(); }

  std::vector<std::string> column_names(std::size_t field) const override {
    const std::vector<std::string> names = names_in_use(parser_.layout());
    if (names.empty()) return {};
    const auto labels = names.begin() + parser_.layout().data_columns;
    if (this->schema()[field].name == "label") return {labels, names.end()};
    return {names.begin(), labels};
  }

 protected:
  RowParser parser_;
};

Dataset index_text(TextFile file, const CsvOptions& options);

}  // namespace stoker
