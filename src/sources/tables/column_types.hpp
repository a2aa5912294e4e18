#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sources/tables/arrow_abi.hpp"
#include "stoker/schema.hpp"

// What the schema of a table says about its columns.
namespace stoker::tables {

/// A type that lies deeper is taken for one that cannot be read.
inline constexpr int kMaxNesting = 16;

enum class Kind {
  null,
  boolean,
  number,
  decimal,
  text,        ///< Or binary.
  dictionary,  ///< Of scalars.
  fixed_list,
  list,
  spark_vector,  ///< Its children are type, size, indices and values.
  picture,       ///< Its children are bytes and path.
  other,
};

struct ColumnType {
  Kind kind = Kind::other;
  std::string what{};  ///< For messages, such as "time stamps".

  /// Of a number, of a dictionary's indices, or of the offsets of text or lists. For other scalars,
  /// the type that holds them.
  DType dtype = DType::f32;
  std::int64_t width = 0;  ///< The length of a fixed list, or the bytes of a decimal.
  int scale = 0;           ///< Of a decimal.
  bool has_views = false;  ///< Of text, in place of offsets.
  std::vector<ColumnType> children{};

  /// Of its values, if they are in a dictionary.
  [[nodiscard]] const ColumnType& plain() const {
    return kind == Kind::dictionary ? children[0] : *this;
  }
  /// Whether a cell is one number.
  [[nodiscard]] bool is_numeric() const { return plain().kind <= Kind::decimal; }
  [[nodiscard]] bool is_text() const { return plain().kind == Kind::text; }
  [[nodiscard]] bool is_list() const { return kind == Kind::fixed_list || kind == Kind::list; }
};

struct TableColumn {
  std::string name;
  ColumnType type;
  bool is_index = false;                   ///< Of pandas.
  std::vector<std::string> class_names{};  ///< Of a Hugging Face ClassLabel.

  /// If it is not stored, but named by a folder: the value of all its cells. A null has Kind::null.
  std::optional<std::string> constant{};
};

/// Errors: a DataError that names `file`.
std::vector<TableColumn> columns_of(const ArrowSchema& schema, std::string_view file);

/// Whether the cells of one part's column can go where those of another's do.
bool are_alike(const ColumnType& left, const ColumnType& right);

}  // namespace stoker::tables
