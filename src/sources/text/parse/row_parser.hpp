#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/columns.hpp"
#include "sources/columns/vocabulary.hpp"
#include "sources/text/text_layout.hpp"
#include "stoker/csv.hpp"

namespace stoker {

/// Turns the text of records into samples. Immutable, so several threads may use it at once.
class RowParser {
 public:
  /// Throws OptionError if `options` do not suit the layout.
  RowParser(TextLayout layout, LabelCoding labels, std::vector<Vocabulary> vocabularies,
            const CsvOptions& options);

  [[nodiscard]] const TextLayout& layout() const { return layout_; }
  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const LabelCoding& labels() const { return labels_; }
  [[nodiscard]] const std::vector<Vocabulary>& vocabularies() const { return vocabularies_; }

  /// Writes one sample to that row of `columns`. If the record is bad, returns what a message
  /// should say after the number of its line.
  [[nodiscard]] std::optional<std::string> parse(std::string_view record, const ColumnSet& columns,
                                                 std::size_t row) const;

 private:
  [[nodiscard]] bool parse_as_used(const Cell& cell, ColumnUse use, std::size_t element,
                                   const ColumnSet& columns, std::size_t row) const;
  [[nodiscard]] bool parse_cell(const Cell& cell, DType dtype, std::byte* out) const;
  [[nodiscard]] bool missing_is_a_class() const;
  [[nodiscard]] bool parse_label(const Cell& cell, std::byte* out) const;
  [[nodiscard]] std::string explain(std::string_view record, const Cell& cell,
                                    std::size_t column) const;
  [[nodiscard]] std::optional<std::string> explain_width(std::string_view record) const;

  TextLayout layout_;
  LabelCoding labels_;
  std::vector<Vocabulary> vocabularies_;
  DType dtype_;
  std::optional<double> missing_;
  Schema schema_;
  std::map<std::string, std::int64_t, std::less<>> class_numbers_;
};

}  // namespace stoker
