#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/mapping.hpp"
#include "sources/tables/cells.hpp"
#include "stoker/table.hpp"

// A table as batches of the Arrow C data interface, wherever they come from.
namespace stoker::tables {

/// A struct array, with a child for each column that was read.
using BatchPtr = std::shared_ptr<const ArrowArray>;

/// Gives the batches that have rows, and then null.
using NextBatch = std::function<BatchPtr()>;

/// One file of a table.
struct Part {
  std::string name;                    ///< In quotes, for messages.
  std::vector<TableColumn> columns{};  ///< Those that are stored come first.

  /// The rows of each stretch that can be read on its own, such as a row group.
  std::vector<std::int64_t> pieces{};

  /// Starts on a piece, for the stored columns `wanted`, in rising order. Its batches have those or
  /// all. Threading: any number of threads at once.
  std::function<NextBatch(std::size_t piece, const std::vector<int>& wanted)> read{};

  SharedBytes contents{};  ///< What lies in these may be pointed to for as long as they live.
  std::int64_t first_row = 0;
};

struct Table {
  std::string format;  ///< Such as "Parquet".
  std::string name;
  std::vector<Part> parts{};  ///< None is empty.
  std::filesystem::path folder{};
  std::string notes{};  ///< Lines for the description.

  /// Set if its one piece can be read only once, and has any number of rows. This is their start.
  BatchPtr start_of_one_pass{};

  [[nodiscard]] std::int64_t rows() const;
  [[nodiscard]] std::size_t part_of(std::int64_t row) const;
  /// The file, and the row's number in it.
  [[nodiscard]] std::string origin(std::int64_t row) const;
};

/// A stretch of rows that can be read on its own.
struct Piece {
  std::size_t part;
  std::size_t index;  ///< In that.
  Span rows;          ///< In the table.
};
/// Those that have rows.
std::vector<Piece> pieces_of(const Table& table);

/// Some rows of the columns that were asked for, in that order.
struct Batch {
  BatchPtr owner;
  std::vector<Cells> columns;
  std::size_t part;
  Span rows;  ///< In the table.
};

/// The batch `owner` of `part`, which starts at `first_row`, with the columns at `places`.
Batch bind_batch(const Table& table, std::size_t part, const std::vector<std::size_t>& places,
                 BatchPtr owner, std::int64_t first_row);

/// Reads some columns of one piece. The table must outlive it. Errors: DataError.
class PieceReader {
 public:
  /// `places` are among the columns of the piece's part.
  PieceReader(const Table& table, const Piece& piece, std::vector<std::size_t> places);

  /// Nothing at the end.
  [[nodiscard]] std::optional<Batch> next();

 private:
  const Table& table_;
  Piece piece_;
  std::vector<std::size_t> places_;
  NextBatch next_;
  std::int64_t done_ = 0;
};

/// Throws the error for a Malformed of `part`.
[[noreturn]] void refuse_malformed(const Part& part, const Malformed& malformed);

}  // namespace stoker::tables
