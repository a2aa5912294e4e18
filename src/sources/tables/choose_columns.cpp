#include <algorithm>
#include <map>
#include <set>

#include "sources/columns/column_choice.hpp"
#include "sources/tables/plan.hpp"

namespace stoker::tables {
namespace {

using Indices = std::vector<std::size_t>;

// The one with a label's name, else the last if it is a scalar and leaves something to learn from.
Indices guess_label(const std::vector<TableColumn>& columns, const Indices& free, bool has_others) {
  if (free.empty() || (free.size() == 1 && !has_others)) return {};
  const auto is_named = [&](std::size_t column) { return is_label_name(columns[column].name); };
  if (std::ranges::count_if(free, is_named) == 1) return {*std::ranges::find_if(free, is_named)};
  const auto last = std::ranges::find_if(
      free.rbegin(), free.rend(), [&](std::size_t column) { return !columns[column].constant; });
  if (last == free.rend()) return {};
  const ColumnType& type = columns[*last].type;
  return type.is_numeric() || type.is_text() ? Indices{*last} : Indices{};
}

// Parts may have their columns in any order.
Indices places_in(const Part& part, const Part& first, const Indices& chosen) {
  if (std::ranges::equal(part.columns, first.columns, {}, &TableColumn::name, &TableColumn::name)) {
    return chosen;
  }
  std::multimap<std::string_view, std::size_t> by_name;
  for (const TableColumn& column : part.columns) by_name.emplace(column.name, by_name.size());
  Indices places;
  for (const std::size_t index : chosen) {
    const std::string& name = first.columns[index].name;
    const auto is_namesake = [&](std::size_t place) { return part.columns[place].name == name; };
    if (by_name.count(name) != 1 || std::ranges::any_of(places, is_namesake)) {
      throw data_error(
          "{} has no single column {}, unlike {}. Move the part away, or leave the column out with "
          "{}.",
          part.name, in_quotes(name), first.name, Option("skip"));
    }
    places.push_back(by_name.find(name)->second);
  }
  return places;
}

// A writer that sees only nulls in a part gives the column no type there.
const TableColumn& telling_column(const Table& table, const Choice& choice, std::size_t index) {
  const Part* telling = table.parts.data();
  const TableColumn* found = &telling->columns[choice.places[0][index]];
  for (std::size_t i = 1; i < table.parts.size(); ++i) {
    const TableColumn& column = table.parts[i].columns[choice.places[i][index]];
    const bool alike = are_alike(found->type, column.type);
    if (!alike || column.class_names != found->class_names) {
      throw data_error(
          "{} has {} in the column {}, but {} has {}. Move one of the parts away, or leave the "
          "column out with {}.",
          telling->name, alike ? "some names of classes" : found->type.what, in_quotes(column.name),
          table.parts[i].name, alike ? "others" : column.type.what, Option("skip"));
    }
    if (found->type.kind == Kind::null) {
      telling = &table.parts[i];
      found = &column;
    }
  }
  return *found;
}

std::string doubt_further_columns(const Table& table) {
  const Part& first = table.parts[0];
  std::set<std::string_view> known;
  for (const TableColumn& column : first.columns) known.insert(column.name);
  for (const Part& part : table.parts) {
    for (const TableColumn& column : part.columns) {
      if (column.is_index || known.contains(column.name)) continue;
      return doubt_line(
          "{} has a column {} that {} lacks, which was left out. Choose the columns with {}.",
          part.name, in_quotes(column.name), first.name, Option("data"));
    }
  }
  return {};
}

// The value in every row of a column of scalars, if there is one. Most columns differ at once.
std::optional<std::string> only_value(const Table& table, const Choice& choice,
                                      std::size_t column) {
  std::optional<std::string> first;
  std::string room;
  for (const Piece& piece : pieces_of(table)) {
    try {
      PieceReader reader(table, piece, {choice.places[piece.part][column]});
      while (const std::optional<Batch> batch = reader.next()) {
        for (std::int64_t i = 0; i < batch->rows.count; ++i) {
          const auto name = batch->columns[0].name(i, room);
          if (!first) first = name;
          if (!name || name != first) return std::nullopt;
        }
      }
    } catch (const Malformed& malformed) {
      refuse_malformed(table.parts[piece.part], malformed);
    }
  }
  return first;
}

// As where the label comes first, under a name of its own, and the last pixel is always 0.
std::string doubt_constant_label(const Table& table, const Choice& choice) {
  if (!choice.label_guessed || is_label_name(choice.columns.back().column->name) ||
      table.start_of_one_pass || table.rows() < kFewestToJudge) {
    return {};
  }
  const std::optional<std::string> value = only_value(table, choice, choice.columns.size() - 1);
  if (!value) return {};
  return doubt_line(
      "{}: {} was taken for the label, but it is {} in all {} rows. Choose the column with {}, or "
      "none.",
      table.name, choice.columns.back().title, in_quotes(*value), table.rows(), Option("label"));
}

}  // namespace

Choice choose_columns(const Table& table, const TableOptions& options) {
  const Part& first = table.parts[0];
  std::vector<std::string> names(first.columns.size());
  std::ranges::transform(first.columns, names.begin(), &TableColumn::name);
  ColumnClaims claims(table.name, names.size(), names);
  claims.claim(options.skip, Option("skip"));
  Indices chosen = claims.claim(options.data, Option("data"));
  const Indices categories = claims.claim(options.categorical, Option("categorical"));
  Indices labels =
      claims.claim(options.label.columns.value_or(std::vector<Column>()), Option("label"));

  Choice choice;
  Indices free;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (claims.is_claimed(column)) continue;
    if (!first.columns[column].is_index) {
      free.push_back(column);
    } else if (options.data.empty()) {
      choice.notes +=
          formatted("\n  left out {}, a pandas index", column_name(column, names[column]));
    }
  }
  if (!options.label.columns) {
    labels = guess_label(first.columns, free, !chosen.empty() || !categories.empty());
    choice.label_guessed = !labels.empty();
    choice.notes += labels.empty() ? guess_line(Option("label"), "no label")
                                   : guess_line(Option("label"), "label: {}",
                                                column_name(labels[0], names[labels[0]]));
    if (!labels.empty()) std::erase(free, labels[0]);
  }
  if (options.data.empty()) {
    chosen = free;
    choice.notes += doubt_further_columns(table);
  }
  choice.data = chosen.size();
  choice.categories = categories.size();
  chosen.insert(chosen.end(), categories.begin(), categories.end());
  chosen.insert(chosen.end(), labels.begin(), labels.end());
  if (chosen.empty()) {
    throw option_error(
        "{}: every column is skipped or a pandas index. Take some out of {}, or choose with {}.",
        table.name, Option("skip"), Option("data"));
  }

  for (const Part& part : table.parts) choice.places.push_back(places_in(part, first, chosen));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    choice.columns.push_back(
        {&telling_column(table, choice, i), column_name(chosen[i], names[chosen[i]])});
  }
  choice.notes += doubt_constant_label(table, choice);
  return choice;
}

}  // namespace stoker::tables
