#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/messages.hpp"
#include "stoker/csv.hpp"

// How options choose columns, in text and in tables alike.
namespace stoker {

inline constexpr std::size_t kMaxColumns = std::size_t{1} << 20;

/// A guessed label is held to be no label only on the evidence of so many rows.
inline constexpr std::int64_t kFewestToJudge = 10;

/// Such as `column 3 ("age")`. `name` may be empty.
std::string column_name(std::size_t column, std::string_view name);

/// Whether `name` is label, class or target, in any letter case.
bool is_label_name(std::string_view name);

/// The error for `columns` of `data`, as `column_name` gives them, that hold text. `example`
/// continues that sentence.
DataError text_in_data(std::string_view file, const std::vector<std::string>& columns,
                       std::string_view example = {});

/// Hands out the columns of a file to options, each at most once. Errors: OptionError.
class ColumnClaims {
 public:
  /// `names` has one for each column, or none. It and `file` must outlive the claims.
  ColumnClaims(std::string_view file, std::size_t width, const std::vector<std::string>& names)
      : file_(file), names_(names), owners_(width) {}

  /// Their indices, in the order given. Only `skip` may name one twice.
  std::vector<std::size_t> claim(std::span<const Column> columns, Option option);

  [[nodiscard]] bool is_claimed(std::size_t column) const { return !owners_[column].empty(); }

 private:
  [[nodiscard]] std::size_t index_of(const Column& column, Option option) const;

  std::string_view file_;
  const std::vector<std::string>& names_;
  std::vector<std::string_view> owners_;
};

}  // namespace stoker
