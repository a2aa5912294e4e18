#include <mutex>

#include "core/parallel.hpp"
#include "core/parallel_pass.hpp"
#include "sources/columns/column_choice.hpp"
#include "sources/columns/column_doubts.hpp"
#include "sources/tables/plan.hpp"

namespace stoker::tables {
namespace {

std::string place_of(const Table& table, const Choice& choice, std::size_t column) {
  return formatted("{}, {}", table.name, choice.columns[column].title);
}

// Each chunk of a column has a dictionary of its own, so only the names themselves can be compared.
void collect_piece(const Table& table, const Piece& piece, std::vector<std::size_t> places,
                   std::vector<NameCollector>& collectors) try {
  PieceReader reader(table, piece, std::move(places));
  std::string room;
  while (const std::optional<Batch> batch = reader.next()) {
    for (std::size_t column = 0; column < collectors.size(); ++column) {
      for (std::int64_t i = 0; i < batch->rows.count; ++i) {
        if (const auto name = batch->columns[column].name(i, room)) collectors[column].add(*name);
      }
    }
  }
} catch (const Malformed& malformed) {
  refuse_malformed(table.parts[piece.part], malformed);
}

// The sorted names in some columns of the choice.
std::vector<std::vector<std::string>> collect(const Table& table, const Choice& choice,
                                              const std::vector<std::size_t>& columns) {
  if (columns.empty()) return {};
  std::vector<NameCollector> empty;
  for (const std::size_t column : columns) {
    const Option remedy(column < choice.data + choice.categories ? "vocabularies" : "classes");
    const std::string place = place_of(table, choice, column);
    if (table.start_of_one_pass) {
      throw option_error(
          "{} has names, which a stream cannot number before it has seen them all. "
          "List them in {}.",
          place, remedy);
    }
    empty.emplace_back(place, remedy);
  }
  std::vector<NameCollector> all = empty;
  std::mutex mutex;
  const std::vector<Piece> pieces = pieces_of(table);
  parallel_for(pieces.size(), ParallelPass::usual_threads(), [&](std::size_t index) {
    std::vector<std::size_t> places(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      places[i] = choice.places[pieces[index].part][columns[i]];
    }
    std::vector<NameCollector> found = empty;
    collect_piece(table, pieces[index], std::move(places), found);
    const std::scoped_lock lock(mutex);
    for (std::size_t i = 0; i < columns.size(); ++i) all[i].add_all(found[i]);
  });
  std::vector<std::vector<std::string>> names(columns.size());
  parallel_for(columns.size(), ParallelPass::usual_threads(), [&](std::size_t i) {
    names[i] = all[i].sorted(!choice.columns[columns[i]].column->type.is_text());
  });
  return names;
}

void require_sensible_guess(const Table& table, const Choice& choice,
                            const std::vector<std::string>& classes) {
  if (!choice.label_guessed || table.rows() < kFewestToJudge ||
      std::ssize(classes) < table.rows()) {
    return;
  }
  throw data_error(
      "{}: {} was taken for the label, but it holds other text in each of the {} rows, such as {}. "
      "Choose the column with {}, or none.",
      table.name, choice.columns.back().title, table.rows(), in_quotes(classes[0]),
      Option("label"));
}

}  // namespace

Numbering number_names(const Table& table, const Choice& choice,
                       const std::vector<FieldPlan>& fields, const TableOptions& options) {
  Numbering numbering;
  std::vector<std::size_t> unlisted;
  if (options.vocabularies.empty()) {
    for (std::size_t i = 0; i < choice.categories; ++i) unlisted.push_back(choice.data + i);
  } else {
    numbering.vocabularies =
        given_vocabularies(options.vocabularies, choice.categories, table.name);
  }
  numbering.class_names = options.classes;
  if (fields.back().form == Form::classes && options.classes.empty()) {
    numbering.class_names = choice.columns.back().column->class_names;
    numbering.keeps_class_numbers = !numbering.class_names.empty();
    if (!numbering.keeps_class_numbers) unlisted.push_back(choice.columns.size() - 1);
  }
  for (auto column = unlisted.begin(); auto& names : collect(table, choice, unlisted)) {
    const std::string place = place_of(table, choice, *column++);
    if (numbering.vocabularies.size() < choice.categories) {
      if (names.size() <= kMostSpellings) {
        numbering.notes += doubt_spellings(place, names, Option("vocabularies"));
      }
      numbering.vocabularies.emplace_back(std::move(names), Option("vocabularies"));
      continue;
    }
    require_sensible_guess(table, choice, names);
    numbering.notes +=
        guess_line(Option("classes"), "{} classes, numbered in sorted order", names.size()) +
        doubt_spellings(place, names, Option("classes"));
    numbering.class_names = std::move(names);
  }
  if (!numbering.keeps_class_numbers) {
    numbering.classes = {numbering.class_names, Option("classes")};
  }
  return numbering;
}

}  // namespace stoker::tables
