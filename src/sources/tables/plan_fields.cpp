#include <algorithm>

#include "core/fields.hpp"
#include "sources/columns/column_choice.hpp"
#include "sources/tables/plan.hpp"

namespace stoker::tables {
namespace {

const ColumnType& innermost(const ColumnType& type) {
  if (type.kind == Kind::spark_vector) return innermost(type.children[3]);
  return type.is_list() ? innermost(type.children[0]) : type.plain();
}

// One for the numbers of both.
DType common_dtype(DType left, DType right) {
  if (left == right) return left;
  return is_integer(left) && is_integer(right) ? DType::i64 : DType::f64;
}

// The length of a cell that is a list or a Spark vector.
std::int64_t length_of(const Cells& cells, std::int64_t i) {
  if (cells.type().kind != Kind::spark_vector) return cells.elements(i).count;
  if (!cells.child(1).is_null(i)) return narrow<std::int32_t>(cells.child(1).number(i).as_double());
  return cells.child(3).is_null(i) ? 0 : cells.child(3).elements(i).count;
}

// Of one cell of `type`. A length that the type leaves open is that of the first of `cells` with
// values, or else 0.
Shape shape_of(const ColumnType& type, const Cells* cells, Span span) {
  if (type.is_numeric()) return {};
  std::int64_t length = type.width;
  Span inner{0, 0};
  for (std::int64_t i = span.first; i < span.first + span.count && inner.count == 0; ++i) {
    if (cells->is_null(i) || length_of(*cells, i) <= 0) continue;
    if (type.kind != Kind::fixed_list) length = length_of(*cells, i);
    if (type.kind == Kind::spark_vector) return {length};
    inner = cells->elements(i);
  }
  if (type.kind == Kind::spark_vector) return {0};
  Shape shape = shape_of(type.children[0], inner.count > 0 ? &cells->child(0) : nullptr, inner);
  shape.insert(shape.begin(), length);
  return shape;
}

class FieldPlanner {
 public:
  FieldPlanner(const Table& table, const Choice& choice, const Batch& start,
               const TableOptions& options)
      : table_(table), choice_(choice), start_(start), options_(options) {}

  [[nodiscard]] FieldPlan data() const {
    std::vector<std::string> with_text;
    for (std::size_t column = 0; column < choice_.data; ++column) {
      if (type_at(column).is_text()) with_text.push_back(choice_.columns[column].title);
    }
    if (!with_text.empty()) throw text_in_data(table_.name, with_text);
    FieldPlan plan =
        values({"data", options_.dtype.value_or(DType::f32), {}}, 0, choice_.data, options_.shape);
    Field& field = plan.field;
    if (plan.form == Form::sequence) {
      field.dtype = options_.dtype.value_or(stored_dtype(0, 1));
    }
    if (plan.form != Form::numbers) return plan;
    if (field.shape.empty()) field.shape = {1};
    try {
      if (!options_.shape.empty()) field = reshaped(field, options_.shape);
    } catch (const OptionError& error) {
      throw option_error("{}: {} Or check {} and {}.", table_.name, error, Option("label"),
                         Option("data"));
    }
    return plan;
  }

  [[nodiscard]] FieldPlan categories() const {
    for (std::size_t column = choice_.data; column < first_label(); ++column) {
      if (type_at(column).is_numeric() || type_at(column).is_text()) continue;
      refuse(column,
             formatted("Take it out of {}, which is for text and numbers.", Option("categorical")));
    }
    return {{"categories", DType::i32, {static_cast<std::int64_t>(choice_.categories)}},
            Form::categories,
            choice_.data,
            std::vector<Shape>(choice_.categories)};
  }

  [[nodiscard]] FieldPlan label() const {
    const std::size_t first = first_label();
    const std::size_t count = choice_.columns.size() - first;
    const ColumnType& type = type_at(first);
    const bool has_names =
        !options_.classes.empty() || !choice_.columns[first].column->class_names.empty();
    if (count == 1 && (type.is_text() || (type.is_numeric() && has_names))) {
      return {{"label", options_.label_dtype.value_or(DType::i64), {}},
              Form::classes,
              first,
              {Shape()}};
    }
    for (std::size_t column = first; column < first + count; ++column) {
      if (type_at(column).is_text()) {
        refuse(column, formatted("Make it the only {}.", Option("label")));
      }
    }
    const DType stored = stored_dtype(first, count);
    const DType dtype = is_integer(stored) ? DType::i64 : options_.target_dtype;
    FieldPlan plan = values({"label", options_.label_dtype.value_or(dtype), {}}, first, count, {});
    if (plan.form == Form::sequence) plan.field.dtype = options_.label_dtype.value_or(stored);
    return plan;
  }

  [[nodiscard]] std::size_t first_label() const { return choice_.data + choice_.categories; }

 private:
  [[nodiscard]] const ColumnType& type_at(std::size_t column) const {
    return choice_.columns[column].column->type;
  }

  // Of the numbers in `count` columns, in whichever parts have any.
  [[nodiscard]] DType stored_dtype(std::size_t first, std::size_t count) const {
    std::optional<DType> dtype;
    for (std::size_t part = 0; part < table_.parts.size(); ++part) {
      for (const std::size_t place : std::span(choice_.places[part]).subspan(first, count)) {
        const ColumnType& type = innermost(table_.parts[part].columns[place].type);
        if (type.kind != Kind::null) dtype = common_dtype(dtype.value_or(type.dtype), type.dtype);
      }
    }
    return dtype.value_or(DType::f32);
  }

  [[noreturn]] void refuse(std::size_t column, std::string_view remedy) const {
    throw data_error("{}: {} holds {}. {}", table_.name, choice_.columns[column].title,
                     type_at(column).what, remedy);
  }

  [[nodiscard]] std::int64_t checked_elements(const Field& field, std::size_t column) const {
    if (std::ranges::count(field.shape, 0) > 0) {
      refuse(column, formatted("The first rows have none to tell their length, so make it the only "
                               "column of {} and give {}.",
                               Option("data"), Option("shape")));
    }
    if (const auto objection = objection_to(field.dtype, field.shape)) {
      refuse(column, formatted("They cannot be a field: {}. Choose other columns.", *objection));
    }
    return elements_of(field);
  }

  // A field of `count` columns. `given` is the shape that it must have, if any.
  [[nodiscard]] FieldPlan values(const Field& field, std::size_t first, std::size_t count,
                                 const Shape& given) const {
    FieldPlan plan{field, Form::numbers, first};
    std::int64_t elements = 0;
    for (std::size_t column = first; column < first + count; ++column) {
      const ColumnType& type = type_at(column);
      if (type.kind == Kind::other) {
        refuse(
            column,
            formatted("Store it as numbers, leave it out with {}, or choose others with {} and {}.",
                      Option("skip"), Option("data"), Option("label")));
      }
      if (type.kind == Kind::picture) {
        if (count > 1) {
          refuse(column, formatted("Make it the only column of {}.", Option(field.name)));
        }
        return {field, Form::picture, first, {Shape()}};
      }
      Field cell{field.name, field.dtype,
                 shape_of(type, &start_.columns[column], {0, start_.rows.count})};
      if (count == 1 && type.kind == Kind::list && given.empty()) {
        plan.form = Form::sequence;
        cell.shape.erase(cell.shape.begin());
      } else if (count == 1 && type.kind != Kind::fixed_list && cell.shape.size() == 1 &&
                 !given.empty()) {
        cell.shape = {checked_elements({field.name, field.dtype, given}, column)};
      }
      elements += checked_elements(cell, column);
      plan.shapes.push_back(cell.shape);
    }
    plan.field.shape = count > 1 ? Shape{elements} : plan.shapes[0];
    static_cast<void>(checked_elements(plan.field, first));
    if (plan.form == Form::sequence) plan.field.shape.insert(plan.field.shape.begin(), kVariable);
    return plan;
  }

  const Table& table_;
  const Choice& choice_;
  const Batch& start_;
  const TableOptions& options_;
};

}  // namespace

std::vector<FieldPlan> plan_fields(const Table& table, const Choice& choice, const Batch& start,
                                   const TableOptions& options) try {
  if (!options.pictures.classes.empty() && options.classes.empty()) {
    throw option_error("{} is a table, whose labels are not named in {}. Set {}.", table.name,
                       Option("pictures.classes"), Option("classes"));
  }
  const FieldPlanner planner(table, choice, start, options);
  std::vector<FieldPlan> fields;
  if (choice.data > 0) fields.push_back(planner.data());
  if (choice.categories > 0) fields.push_back(planner.categories());
  if (planner.first_label() < choice.columns.size()) fields.push_back(planner.label());
  if (!options.classes.empty() && fields.back().form != Form::classes) {
    throw option_error("{} has no label of one name or number, so {} names nothing. Leave it out.",
                       table.name, Option("classes"));
  }
  return fields;
} catch (const Malformed& malformed) {
  refuse_malformed(table.parts[start.part], malformed);
}

}  // namespace stoker::tables
