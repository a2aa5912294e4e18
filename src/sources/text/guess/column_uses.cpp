
#include <algorithm>

#include "core/messages.hpp"
#include "sources/text/guess/guesses.hpp"

namespace stoker {
namespace {

std::size_t resolve(const TextLayout& layout, const Column& column, Option option) {
  const auto width = static_cast<std::int64_t>(layout.width);
  if (const auto* index = std::get_if<std::int64_t>(&column.id)) {
    if (*index >= -width && *index < width) return *index < 0 ? *index + width : *index;
    throw option_error("{} has {} columns, numbered from 0, so there is no column {} for {}.",
                       layout.file, width, *index, option);
  }
  const auto& name = std::get<std::string>(column.id);
  const auto matches = std::ranges::count(layout.names, name);
  if (matches == 1) return std::ranges::find(layout.names, name) - layout.names.begin();
  if (layout.names.empty()) {
    throw option_error(
        "{} has no column named {} for {}. No header was found; give an index, or set {}.",
        layout.file, in_quotes(name), option, Option("header"));
  }
  throw option_error("{} has {} named {} for {}. Its columns are {}.", layout.file,
                     matches == 0 ? "no column" : "several columns", in_quotes(name), option,
                     quoted_list(layout.names));
}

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

void choose_labels(TextLayout& layout, const std::vector<ColumnUse>& uses,
                   const CsvOptions& options) {
  if (options.label.columns) {
    for (const Column& column : *options.label.columns) {
      layout.label_columns.push_back(resolve(layout, column, Option("label")));
    }
    return;
  }
  if (auto written = labels_as_written(layout.names); written && options.skip.empty()) {
    layout.label_columns = std::move(*written);
    layout.guesses += layout.label_columns.empty()
                          ? guess_line(Option("label"), "no label")
                          : guess_line(Option("label"), "label: the columns from label0 on");
    return;
  }
  std::vector<std::size_t> kept;
  std::vector<std::size_t> named;
  for (std::size_t column = 0; column < layout.width; ++column) {
    if (uses[column] == ColumnUse::skip) continue;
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

void form_stretches(TextLayout& layout, const std::vector<ColumnUse>& uses,
                    const std::vector<std::size_t>& label_place) {
  for (std::size_t column = 0; column < layout.width; ++column) {
    const ColumnUse use = uses[column];
    if (use == ColumnUse::label || layout.stretches.empty() || layout.stretches.back().use != use) {
      layout.stretches.push_back(
          {use, column, 0, use == ColumnUse::label ? label_place[column] : layout.data_columns});
    }
    ++layout.stretches.back().count;
    if (use == ColumnUse::data) ++layout.data_columns;
  }
}

}  // namespace

void assign_columns(TextLayout& layout, const CsvOptions& options, std::size_t written_width) {
  std::vector<ColumnUse> uses(layout.width, ColumnUse::data);
  for (const Column& column : options.skip) {
    // The empty columns that trailing delimiters make are gone already.
    const auto* index = std::get_if<std::int64_t>(&column.id);
    if (index != nullptr && *index >= std::ssize(uses) && std::cmp_less(*index, written_width)) {
      continue;
    }
    uses[resolve(layout, column, Option("skip"))] = ColumnUse::skip;
  }
  const std::vector<ColumnUse> asked = uses;
  const std::size_t index_columns =
      options.index_column == false
          ? 0
          : std::max<std::size_t>(count_unnamed_first(layout), options.index_column ? 1 : 0);
  std::fill_n(uses.begin(), index_columns, ColumnUse::skip);
  choose_labels(layout, uses, options);

  std::vector<std::size_t> label_place(layout.width);
  for (std::size_t place = 0; const std::size_t column : layout.label_columns) {
    if (asked[column] == ColumnUse::skip || uses[column] == ColumnUse::label) {
      throw option_error("{}: {} is named twice in {} and {}. Name it once.", layout.file,
                         column_name(layout, column), Option("label"), Option("skip"));
    }
    uses[column] = ColumnUse::label;
    label_place[column] = place++;
  }
  for (std::size_t column = 0; column < index_columns && !options.index_column; ++column) {
    if (asked[column] == ColumnUse::skip || uses[column] != ColumnUse::skip) continue;
    layout.guesses +=
        guess_line(Option("index_column"),
                   "that column {}, which has no name, is a row index, and skipped it", column);
  }

  form_stretches(layout, uses, label_place);
  if (layout.data_columns == 0 && layout.label_columns.empty()) {
    throw option_error("{}: every column is skipped. Take some out of {}.", layout.file,
                       Option("skip"));
  }
}

}  // namespace stoker
