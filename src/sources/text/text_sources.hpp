#pragma once

#include "dataset/internals.hpp"
#include "io/input_file.hpp"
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

/// A file that is ready to be read from its start, and what its first lines have shown.
struct TextFile {
  InputFile contents;
  TextLayout layout;
  std::string sampled_rows;  ///< The samples among those lines.
  bool sampled_all = false;
  std::exception_ptr dead_end;  ///< Set if it is known already that the end cannot be reached.
};

/// Guesses what `options` leave open. Errors: DataError, OptionError.
TextFile examine_text(InputFile file, const CsvOptions& options);

/// Makes the contents of `file` UTF-8, unless they are taken for it. Returns their encoding.
std::string decode_text(InputFile& file, const CsvOptions& options);
Dataset index_text(TextFile file, const CsvOptions& options);

}  // namespace stoker
