#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "sources/columns/vocabulary.hpp"
#include "sources/tables/table.hpp"

// Which columns of a table make which fields. Errors: DataError, OptionError.
namespace stoker::tables {

/// The columns that are read: those of the data, then the categories, then the label.
struct Choice {
  struct Column {
    const TableColumn* column;  ///< In the first part that tells its type.
    std::string title;          ///< Such as `column 3 ("age")`.
  };

  std::vector<Column> columns;
  std::size_t data = 0;  ///< How many.
  std::size_t categories = 0;
  std::vector<std::vector<std::size_t>> places;  ///< Of `columns`, in each part.
  bool label_guessed = false;
  std::string notes;  ///< Lines for the description.
};

/// Reads a guessed label until it varies. `table` must outlive the choice.
Choice choose_columns(const Table& table, const TableOptions& options);

/// How the cells of some columns become a field.
enum class Form { numbers, sequence, picture, categories, classes };

struct FieldPlan {
  Field field;
  Form form = Form::numbers;
  std::size_t first_column = 0;  ///< In the choice.
  std::vector<Shape> shapes{};   ///< Of a cell of each column, or of an item of a sequence.
};

/// `start` is the first batch, which tells the lengths of lists. The shape of a picture is left
/// out.
std::vector<FieldPlan> plan_fields(const Table& table, const Choice& choice, const Batch& start,
                                   const TableOptions& options);

/// How names become numbers.
struct Numbering {
  std::vector<Vocabulary> vocabularies;
  Vocabulary classes;
  std::vector<std::string> class_names;
  bool keeps_class_numbers = false;  ///< Those that are stored, so `classes` is empty.
  std::string notes;                 ///< Lines for the description.
};

/// Reads the columns whose names `options` do not list, on all cores.
Numbering number_names(const Table& table, const Choice& choice,
                       const std::vector<FieldPlan>& fields, const TableOptions& options);

}  // namespace stoker::tables
