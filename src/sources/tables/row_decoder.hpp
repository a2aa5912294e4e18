#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/columns.hpp"
#include "core/fault.hpp"
#include "sources/tables/column_pictures.hpp"
#include "sources/tables/number_writer.hpp"
#include "sources/tables/plan.hpp"

namespace stoker::tables {

/// Gives memory for the values of a sequence, or the file of a picture.
using TakeBytes = std::function<std::byte*(std::size_t count)>;

/// Turns the batches of a table into samples. Threading: any number of threads at once.
class RowDecoder {
 public:
  /// Reads what it takes to know the fields and to number the names.
  /// Errors: DataError, OptionError.
  RowDecoder(Table table, const TableOptions& options);
  RowDecoder(const RowDecoder&) = delete;
  RowDecoder& operator=(const RowDecoder&) = delete;
  ~RowDecoder() = default;

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const Numbering& numbering() const { return numbering_; }
  [[nodiscard]] std::vector<std::string> column_names(std::size_t field) const;

  [[nodiscard]] PieceReader read(const Piece& piece) const {
    return {table_, piece, choice_.places[piece.part]};
  }
  /// Writes the rows `span` of a batch to the start of `out`. Throws DataError if it is damaged.
  void decode(const Batch& batch, Span span, const ColumnSet& out, const TakeBytes& take,
              Findings& findings) const;

  /// What the first rows have shown, and the memory that one of them takes.
  [[nodiscard]] const Findings& first_findings() const { return first_findings_; }
  [[nodiscard]] double bytes_per_row() const { return bytes_per_row_; }

  /// Once nothing more is to be read: lets go of all but the files that rows point into.
  void close(bool keeps_files);

  // In row_messages.cpp.

  [[nodiscard]] Fault fault_of(const OddCell& cell) const;
  /// Lines for the description.
  [[nodiscard]] std::string notes(std::span<const Findings> findings) const;

 private:
  // One field of some rows.
  struct Job {
    const Batch& batch;
    Span span;
    std::size_t field;
    const ColumnSet& out;
    const TakeBytes& take;
    Findings& findings;

    /// Of row `i` of the span and those after it, or with `step` 0 of that row alone.
    [[nodiscard]] Whereabouts where(std::size_t column, std::int64_t i,
                                    std::int64_t step = 0) const {
      return {findings, static_cast<std::uint32_t>(column), batch.rows.first + span.first + i,
              step};
    }
  };

  [[nodiscard]] Batch first_batch() const;
  void try_first_rows(const Batch& start);

  void decode_numbers(const Job& job) const;
  void decode_categories(const Job& job) const;
  void decode_classes(const Job& job) const;
  void decode_sequences(const Job& job) const;
  void decode_pictures(const Job& job) const;
  [[nodiscard]] bool stays_in_file(const Job& job, const std::byte* start) const;

  [[nodiscard]] std::string place_of(std::int64_t row, std::size_t column) const;
  [[nodiscard]] std::string explain_missing(const FieldPlan& plan) const;

  Table table_;
  std::optional<double> missing_;
  Choice choice_;
  std::vector<FieldPlan> fields_;
  Numbering numbering_;
  std::vector<NumberWriter> writers_;                      // one for each field
  std::vector<std::unique_ptr<ColumnPictures>> pictures_;  // likewise, or null
  Schema schema_;
  Findings first_findings_;
  double bytes_per_row_ = 0;
};

}  // namespace stoker::tables
