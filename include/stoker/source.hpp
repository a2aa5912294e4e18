#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "stoker/export.hpp"
#include "stoker/sample.hpp"
#include "stoker/schema.hpp"

namespace stoker {

/// What all kinds of source say about themselves. None of it may change once a Dataset holds the
/// source.
class STOKER_API SourceInfo {
 public:
  virtual ~SourceInfo() = default;

  /// The fields of every sample.
  [[nodiscard]] virtual const Schema& schema() const = 0;

  /// The name of each class, indexed by label. Empty if labels have no names.
  [[nodiscard]] virtual std::vector<std::string> class_names() const { return {}; }

  /// For people: what this is, then a line for each guess made in opening it.
  [[nodiscard]] virtual std::string describe() const { return "custom source"; }
};

/// Data that can be read in any order, a sample at a time: the easiest way to plug in a format.
class STOKER_API SampleSource : public SourceInfo {
 public:
  /// The number of rows.
  [[nodiscard]] virtual std::int64_t size() const = 0;

  /// Sets every field of `out`, for a row in [0, size()). A row must be the same each time, since
  /// a loader may read it once and keep it. What is random belongs in Dataset::augment.
  /// Threading: called from several threads at once.
  /// Errors: as of a function in Dataset::map. Throw DataError only if the row is bad.
  virtual void read(std::int64_t row, Sample& out) const = 0;

  /// Where a row comes from, for messages. If this is empty, they give `describe` and the row.
  [[nodiscard]] virtual std::string origin(std::int64_t /*row*/) const { return {}; }
};

/// The same, many rows at a time and untyped, for data that is cheaper to fetch together.
class STOKER_API Source : public SourceInfo {
 public:
  /// The number of rows.
  [[nodiscard]] virtual std::int64_t size() const = 0;

  /// Writes sample `rows[i]` to place `i` of every column. Rows lie in [0, size()) and may repeat.
  /// `out` holds older rows, so write every byte, zeros too. A row must be the same each time,
  /// since a loader may read it once and keep it. What is random belongs in Dataset::augment.
  /// Threading: called from several threads at once.
  /// Errors: throw anything; the loader rethrows it in place of the batch that needed the row.
  ///   After a DataError it reads those rows one by one, and any that throws one is a bad row.
  virtual void read(std::span<const std::int64_t> rows, Columns out) const = 0;
};

/// Data that can only be read forwards and whose length is unknown, such as a pipe.
class STOKER_API SequentialSource : public SourceInfo {
 public:
  /// One pass over the data. Used by one thread at a time, and never outlives its source.
  class Reader {
   public:
    virtual ~Reader() = default;

    /// Writes every byte of the next sample to `out`, which has room for one. Returns false after
    /// the last.
    /// Errors: a DataError counts as one bad row, and the next call must move on to the row after
    ///   it. If there is no way on, throw any other exception. That spoils the rest of the pass,
    ///   and so do 65,536 bad rows with no good one between.
    virtual bool read(Columns out) = 0;
  };

  /// Starts a pass at the first row. Throws if the data cannot be read again.
  /// Threading: may be called from several threads at once.
  [[nodiscard]] virtual std::unique_ptr<Reader> open() const = 0;
};

}  // namespace stoker
