#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "stoker/dataset.hpp"
#include "stoker/export.hpp"
#include "stoker/progress.hpp"
#include "stoker/write_options.hpp"

namespace stoker {

/// A column of a text file or table: its index from 0 (-1 is the last), or its name in the header.
struct Column {
  // NOLINTBEGIN(google-explicit-constructor)
  template <std::integral Index>
  Column(Index index) : id(static_cast<std::int64_t>(index)) {}
  Column(const char* name) : id(name) {}
  Column(std::string name) : id(std::move(name)) {}
  // NOLINTEND(google-explicit-constructor)

  std::variant<std::int64_t, std::string> id;  ///< The index or the name.
};

/// Which columns make the field `label`: `0`, `"price"`, `{"x", "y"}` or `LabelColumn::none()`.
/// If unset: the one column headed label, class or target in any letter case, else the last.
struct LabelColumn {
  LabelColumn() = default;

  template <std::convertible_to<Column> Id>
  LabelColumn(const Id& column)  // NOLINT(google-explicit-constructor)
      : columns(std::vector<Column>(1, column)) {}
  LabelColumn(std::initializer_list<Column> several) : columns(several) {}
  explicit LabelColumn(std::vector<Column> several) : columns(std::move(several)) {}

  [[nodiscard]] static LabelColumn none() { return LabelColumn(std::vector<Column>()); }

  std::optional<std::vector<Column>> columns;  ///< Guessed if unset; no label if empty.
};

/// What is left unset is guessed, and Dataset::describe lists the guesses. What may well be misread
/// is in Dataset::doubts.
struct CsvOptions {
  /// If unset, the column headed label, class or target, else the last.
  LabelColumn label{};
  DType dtype = DType::f32;  ///< Of `data`. A cell that it cannot hold makes a bad row.
  Shape shape{};             ///< Of one sample's `data`; flat if empty.

  /// Numbers text labels from 0. If empty, `open_csv` uses the names that it finds, sorted.
  std::vector<std::string> classes{};

  std::vector<Column> skip{};  ///< Columns to leave out, such as identifiers; none if empty.

  /// Stands in for empty cells, `?`, `NA` and so on, in a label of numbers too. It may be NaN. If
  /// unset, they make bad rows.
  std::optional<double> missing{};

  /// Between cells; guessed if unset. A space means any run of spaces and tabs.
  std::optional<char> delimiter{};
  std::optional<char> decimal{};  ///< '.' or ','; guessed if unset.
  std::optional<bool> header{};   ///< Whether a line of names comes first; guessed if unset.
  /// Lines of title before the header or the data; guessed if unset.
  std::optional<std::int64_t> skip_lines{};
  /// Whether column 0 only names the rows; guessed if unset.
  std::optional<bool> index_column{};
  std::optional<DType> label_dtype{};  ///< If unset, i64 for classes, else `target_dtype`.
  DType target_dtype = DType::f32;     ///< Of labels that turn out to be real-valued.
  /// "latin-1", or any name that iconv knows. If unset, UTF-8 or UTF-16, as the file looks.
  std::optional<std::string> encoding{};
  /// Whether lines that start with `#` are skipped; guessed if unset.
  std::optional<bool> comments{};

  Progress progress{};  ///< If set, hears of the bytes that `open_csv` has indexed.

  /// Whether a double quote can enclose a cell. If unset it can, and is doubted where it takes in
  /// whole rows.
  std::optional<bool> quotes{};

  std::vector<Column> data{};  ///< The columns of `data`, in this order. If empty, all the others.

  /// The columns of the field `categories` (i32), in this order; no such field if empty. A cell is
  /// 1 + its place in the column's vocabulary, or 0 if it is missing or has none.
  std::vector<Column> categorical{};

  /// One for each of `categorical`, as from Dataset::vocabularies. If empty, `open_csv` uses the
  /// names that it finds, sorted: by value if all are numbers, else by their bytes.
  std::vector<std::vector<std::string>> vocabularies{};
};

/// Indexes a text file at 8 bytes a row, so that it can be read in any order. Gzip, pipes ("-" is
/// standard input) and text that must be decoded to UTF-8 are first unpacked to a nameless file in
/// TMPDIR. If `encoding` is set, bytes that are invalid in it are an error.
/// The file must not change while the Dataset lives; reading throws if it is seen to have.
/// Errors: DataError and OptionError. A bad row throws only when it is read.
[[nodiscard]] STOKER_API Dataset open_csv(const std::filesystem::path& path,
                                          const CsvOptions& options = {});

/// Reads a text file or pipe line by line, in constant memory. Guesses and doubts rest on its first
/// 64 KiB or so. Text labels need `classes`, and categorical columns `vocabularies`.
/// Errors: as for `open_csv`.
[[nodiscard]] STOKER_API Dataset stream_csv(const std::filesystem::path& path,
                                            const CsvOptions& options = {});

/// Writes a header, then a line for each sample: its fields in order with `label` last, each number
/// in the shortest form that reads back exactly. Named classes are written as numbers.
STOKER_API void write_csv(const Dataset& data, const std::filesystem::path& path,
                          const WriteOptions& options = {});

/// Saves `data.vocabularies()` as JSON, so that other files can be numbered alike.
/// Errors: OptionError if it has none; DataError as from any writer.
STOKER_API void write_vocabularies(const Dataset& data, const std::filesystem::path& path,
                                   const WriteOptions& options = {});

/// Reads such a file, for the option `vocabularies`. Errors: DataError.
[[nodiscard]] STOKER_API std::vector<std::vector<std::string>> read_vocabularies(
    const std::filesystem::path& path);

}  // namespace stoker
