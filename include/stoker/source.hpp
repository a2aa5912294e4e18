#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "stoker/export.hpp"
#include "stoker/schema.hpp"

namespace stoker {

/// What both kinds of source say about themselves. None of it may change once a Dataset holds the
/// source.
class STOKER_API SourceInfo {
 public:
  virtual ~SourceInfo() = default;

  [[nodiscard]] virtual const Schema& schema() const = 0;

  /// The name of each class, indexed by label. Empty if labels have no names.
  [[nodiscard]] virtual std::vector<std::string> class_names() const { return {}; }

  /// For people: what this is, then a line for each guess made in opening it.
  [[nodiscard]] virtual std::string describe() const { return "custom source"; }
};

/// Data that can be read in any order. Implement `schema`, `size` and `read` to plug in a format.
class STOKER_API Source : public SourceInfo {
 public:
  [[nodiscard]] virtual std::int64_t size() const = 0;

  /// Writes sample `rows[i]` to place `i` of every column. Rows lie in [0, size()) and may repeat.
  /// `out` holds older rows, so write every byte, zeros too.
  /// Threading: called from several threads at once.
  /// Errors: throw anything; the loader rethrows it in place of the batch that needed the row.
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
    ///   it; if there is no way on, throw on every later call too. Any other exception spoils the
    ///   rest of the pass.
    virtual bool read(Columns out) = 0;
  };

  /// Starts a pass at the first row. Throws if the data cannot be read again.
  /// Threading: may be called from several threads at once.
  [[nodiscard]] virtual std::unique_ptr<Reader> open() const = 0;
};

}  // namespace stoker
