#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/row_refs.hpp"
#include "stoker/schema.hpp"

// The one way to read rows inside the library. Formats and views implement it, and the public
// kinds of source are adapted to it.
namespace stoker {

using RowNumbers = std::span<const std::int64_t>;

/// Reads for one loader, or for one pass. Never outlives its source.
/// Threading: of a source with a size, any number of threads at once; else one at a time.
class Reader {
 public:
  virtual ~Reader() = default;

  /// Tells `out` where up to kMaxRowsPerRead `rows` lie, and which are bad. Without a size, they
  /// must be the next ones, and fewer may be left. Returns how many there were.
  /// Errors: what one row throws makes it a bad row. Only a failure that is no row's is thrown.
  virtual std::size_t read(RowNumbers rows, RowRefs out) = 0;

  /// These rows, up to kMaxRowsPerRead, will be read soon. Only for a source with a size.
  virtual void prefetch(RowNumbers /*rows*/) {}
};

/// How a reader will go through the rows. All but `usual` mean that they exceed the page cache.
enum class Access { usual, in_order, scattered };

/// How the rows of a source are stored.
struct Storage {
  double bytes = 0;    ///< In their files. 0 if unknown.
  bool cheap = false;  ///< Reading costs so little that handing it to another thread loses time.

  void operator+=(Storage other) { *this = {bytes + other.bytes, cheap && other.cheap}; }
};

/// Immutable, and shared by data sets, views and loaders on any threads.
class RowSource {
 public:
  RowSource(Schema schema, std::optional<std::int64_t> size)
      : schema_(std::move(schema)), size_(size) {}
  virtual ~RowSource() = default;

  [[nodiscard]] const Schema& schema() const { return schema_; }

  /// Nothing if it can only be read forwards.
  [[nodiscard]] std::optional<std::int64_t> size() const { return size_; }

  [[nodiscard]] virtual std::unique_ptr<Reader> open(Access access) const = 0;
  [[nodiscard]] virtual Storage storage() const { return {}; }

  /// As SourceInfo's. `title` is the first line, which names the source in messages.
  [[nodiscard]] virtual std::string describe() const = 0;
  [[nodiscard]] std::string title() const;
  [[nodiscard]] virtual std::vector<std::string> class_names() const { return {}; }

  /// One for each element of a field, as from a table's header, or none.
  [[nodiscard]] virtual std::vector<std::string> column_names(std::size_t /*field*/) const {
    return {};
  }

  /// Where a row comes from, for messages: the file, and its line or key if that is known.
  [[nodiscard]] virtual std::string origin(std::int64_t row) const;

 protected:
  Schema schema_;
  std::optional<std::int64_t> size_;
};

using SourcePtr = std::shared_ptr<const RowSource>;

/// A source with a size, whose readers need no state of their own.
class RandomAccessSource : public RowSource {
 public:
  using RowSource::RowSource;

  [[nodiscard]] std::unique_ptr<Reader> open(Access access) const final;

  // As Reader's.
  virtual void read(RowNumbers rows, RowRefs out) const = 0;
  virtual void prefetch(RowNumbers /*rows*/) const {}

  /// Fits the reading ahead of a mapped file to `access`. The latest advice holds.
  virtual void advise(Access /*access*/) const {}
};

}  // namespace stoker
