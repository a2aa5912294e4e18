#include <algorithm>
#include <utility>

#include "core/messages.hpp"
#include "sources/columns/column_choice.hpp"
#include "sources/text/guess/guesses.hpp"

namespace stoker {
namespace {

// As pandas and R head their row index.
bool is_unnamed(const TextLayout& layout, std::size_t column) {
  return !layout.names.empty() &&
         (layout.names[column].empty() || layout.names[column].starts_with("Unnamed: "));
}

// The columns label0, label1 and so on, or none, if the header is one that write_csv wrote.
std::optional<std::vector<std::size_t>> labels_as_written(const std::vector<std::string>& names) {
  std::size_t data = 0;
  while (data < names.size() && names[data] == formatted("data{}", data)) ++data;
  std::vector<std::size_t> labels;
  for (std::size_t column = data; column < names.size(); ++column) {
    if (names[column] != formatted("label{}", column - data)) return std::nullopt;
    labels.push_back(column);
  }
  return data > 0 ? std::optional(labels) : std::nullopt;
}

// Among the columns that are still free.
void guess_labels(TextLayout& layout, const std::vector<bool>& taken, const CsvOptions& options) {
  if (auto written = labels_as_written(layout.names);
      written && options.skip.empty() && options.data.empty() && options.categorical.empty()) {
    layout.label_columns = std::move(*written);
    layout.guesses += layout.label_columns.empty()
                          ? guess_line(Option("label"), "no label")
                          : guess_line(Option("label"), "label: the columns from label0 on");
    return;
  }
  std::vector<std::size_t> kept;
  std::vector<std::size_t> named;
  for (std::size_t column = 0; column < layout.width; ++column) {
    if (taken[column]) continue;
    kept.push_back(column);
    if (!layout.names.empty() && is_label_name(layout.names[column])) named.push_back(column);
  }
  if (kept.empty()) return;
  layout.label_columns = {named.size() == 1 ? named[0] : kept.back()};
  layout.label_guessed = true;
  if (kept.size() > 1 && is_unnamed(layout, layout.label_columns[0])) {
    throw data_error(
        "{}: the last column has no name in the header, so it may be a row index and not the "
        "label. Choose one with {}, or leave column {} out with {}.",
        layout.file, Option("label"), kept.back(), Option("skip"));
  }
  layout.guesses +=
      guess_line(Option("label"), "label: {}", column_name(layout, layout.label_columns[0]));
}

// A MultiIndex has several, and so has a frame that was saved, read and saved again.
std::size_t count_unnamed_first(const TextLayout& layout) {
  std::size_t count = 0;
  while (count < layout.width && is_unnamed(layout, count)) ++count;
  return count + 2 <= layout.width ? count : std::min<std::size_t>({count, 1, layout.width - 1});
}

void form_stretches(TextLayout& layout) {
  std::vector<ColumnUse>& uses = layout.uses;
  uses.assign(layout.width, ColumnUse::skip);
  std::vector<std::size_t> elements(layout.width);
  const auto assign = [&](const std::vector<std::size_t>& columns, ColumnUse use) {
    for (std::size_t element = 0; const std::size_t column : columns) {
      uses[column] = use;
      elements[column] = element++;
    }
  };
  assign(layout.data_columns, ColumnUse::data);
  assign(layout.category_columns, ColumnUse::category);
  assign(layout.label_columns, ColumnUse::label);
  for (std::size_t column = 0; column < layout.width; ++column) {
    const ColumnUse use = uses[column];
    const bool goes_on = column > 0 && uses[column - 1] == use &&
                         (use == ColumnUse::skip || elements[column] == elements[column - 1] + 1);
    if (!goes_on) layout.stretches.push_back({use, column, 0, elements[column]});
    ++layout.stretches.back().count;
  }
}

}  // namespace

void assign_columns(TextLayout& layout, const CsvOptions& options, std::size_t written_width) {
  ColumnClaims claims(layout.file, layout.width, layout.names);
  std::vector<Column> skip = options.skip;
  // The empty columns that trailing delimiters make are gone already.
  std::erase_if(skip, [&](const Column& column) {
    const auto* index = std::get_if<std::int64_t>(&column.id);
    return index != nullptr && std::cmp_greater_equal(*index, layout.width) &&
           std::cmp_less(*index, written_width);
  });
  claims.claim(skip, Option("skip"));
  layout.data_columns = claims.claim(options.data, Option("data"));
  layout.category_columns = claims.claim(options.categorical, Option("categorical"));
  if (options.label.columns) {
    layout.label_columns = claims.claim(*options.label.columns, Option("label"));
  }

  const std::size_t index_columns =
      options.index_column == false
          ? 0
          : std::max<std::size_t>(count_unnamed_first(layout), options.index_column ? 1 : 0);
  std::vector<bool> taken(layout.width);
  for (std::size_t column = 0; column < layout.width; ++column) {
    taken[column] = column < index_columns || claims.is_claimed(column);
  }
  if (!options.label.columns) guess_labels(layout, taken, options);
  for (const std::size_t column : layout.label_columns) taken[column] = true;
  for (std::size_t column = 0; column < layout.width && options.data.empty(); ++column) {
    if (!taken[column]) layout.data_columns.push_back(column);
  }
  for (std::size_t column = 0; column < index_columns && !options.index_column; ++column) {
    if (claims.is_claimed(column)) continue;
    layout.guesses +=
        guess_line(Option("index_column"),
                   "that column {}, which has no name, is a row index, and skipped it", column);
  }

  form_stretches(layout);
  if (layout.data_columns.empty() && layout.category_columns.empty() &&
      layout.label_columns.empty()) {
    throw option_error("{}: every column is skipped. Take some out of {}.", layout.file,
                       Option("skip"));
  }
}

}  // namespace stoker
