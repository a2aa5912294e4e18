#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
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

  /// Tells `out` where up to kMaxRowsPerRead `rows` lie, and which have faults. Without a size,
  /// they must be the next ones, and fewer may be left. Returns how many there were. The rows of a
  /// stream stay where they are until the next read, and its last ones outlast the reader.
  /// Errors: only a failure that has no place among the rows is thrown.
  virtual std::size_t read(RowNumbers rows, RowRefs out) = 0;
};

/// What a reader is opened with.
struct Access {
  int threads = 1;          ///< To parse a stream with, the reading one among them.
  std::stop_token stop{};   ///< Once it is set, a read may throw rather than wait for input.
  int augments_before = 0;  ///< In the sources that are zipped to its left.
};

/// How the rows of a source are stored.
struct Storage {
  double bytes = 0;    ///< Of the whole files that they lie in.
  bool cheap = false;  ///< Once in memory, they cost less to read than to hand to another thread.
  bool parses_in_parallel = false;  ///< Of a stream: it has a use for Access::threads.
  std::size_t files = bytes > 0 ? 1 : 0;
  std::size_t scratch_bytes = 0;  ///< That a row may take on its way through views.
  /// Of a Source or an LMDB's decoder, which programs may count on each loader to read anew.
  bool may_vary = false;

  void operator+=(Storage other) {
    *this = {bytes + other.bytes,
             cheap && other.cheap,
             parses_in_parallel || other.parses_in_parallel,
             files + other.files,
             std::max(scratch_bytes, other.scratch_bytes),
             may_vary || other.may_vary};
  }
};

/// Consecutive rows of a mixture, and the share of the positions that they get.
struct MixturePart {
  std::int64_t size;
  double share;

  bool operator==(const MixturePart&) const = default;
};
using Mixture = std::vector<MixturePart>;

/// Where one field of consecutive rows starts, if they lie packed side by side.
struct Adjacent {
  const std::byte* bytes = nullptr;
  const StoredFile* file = nullptr;  ///< If they are mapped from one.
  std::size_t offset = 0;            ///< In it.
};

using Vocabularies = std::vector<std::vector<std::string>>;

/// Immutable, and shared by data sets, views and loaders on any threads.
class RowSource {
 public:
  RowSource(Schema schema, std::optional<std::int64_t> size)
      : schema_(std::move(schema)), size_(size) {}
  virtual ~RowSource() = default;

  [[nodiscard]] const Schema& schema() const { return schema_; }

  /// Nothing if it can only be read forwards.
  [[nodiscard]] std::optional<std::int64_t> size() const { return size_; }

  [[nodiscard]] virtual std::unique_ptr<Reader> open(const Access& access) const = 0;
  [[nodiscard]] virtual Storage storage() const { return {}; }
  /// Adds the parts of files that reading `rows`, up to kMaxRowsPerRead, would touch. It reads
  /// nothing itself. This and `stored_row` are only for a source with a size.
  virtual void locate(RowNumbers /*rows*/, Extents& /*out*/) const {}
  /// The row's number before any view chose or ordered rows. Saved states depend on it.
  [[nodiscard]] virtual std::int64_t stored_row(std::int64_t row) const { return row; }
  /// Whether the rows [first, first + count) are good, and every field of them lies side by side
  /// for as long as the source lives. If so, it tells `fields` where. Only a source with a size.
  [[nodiscard]] virtual bool find_adjacent(std::int64_t /*first*/, std::int64_t /*count*/,
                                           std::span<Adjacent> /*fields*/) const {
    return false;
  }
  /// If the only field is a sequence, and the rows [begin, end) have items that are stored end to
  /// end: those items as rows. Else null.
  [[nodiscard]] virtual std::shared_ptr<const RowSource> items(std::int64_t /*begin*/,
                                                               std::int64_t /*end*/) const {
    return nullptr;
  }
  /// How many views lie over the data, where they are deepest.
  [[nodiscard]] int depth() const { return depth_; }
  /// How many `augment`s a row passes. If any, it differs from position to position.
  [[nodiscard]] int augments() const { return augments_; }
  /// 0 unless bad rows were left out. Two that have lost the same rows have the same.
  [[nodiscard]] std::uint64_t gaps() const { return gaps_; }
  /// Whether it, or what it is made from, has fields of PictureRefs.
  [[nodiscard]] bool has_pictures() const { return has_pictures_; }
  /// Empty unless loaders draw by share. The shares add up to 1.
  [[nodiscard]] const Mixture& mixture() const { return mixture_; }

  /// As SourceInfo's. `title` is the first line, which names the source in messages.
  [[nodiscard]] virtual std::string describe() const = 0;
  [[nodiscard]] std::string title() const;
  [[nodiscard]] virtual std::vector<std::string> class_names() const { return {}; }
  /// One for each element of the field `categories`, or none.
  [[nodiscard]] virtual Vocabularies vocabularies() const { return {}; }

  /// One for each element of a field, as from a table's header, or none.
  [[nodiscard]] virtual std::vector<std::string> column_names(std::size_t /*field*/) const {
    return {};
  }

  /// Where a row comes from, for messages: the file, and its line or key if that is known.
  [[nodiscard]] virtual std::string origin(std::int64_t row) const;

 protected:
  /// For a view that takes as much stack as `levels` plain ones. Throws OptionError past the limit.
  void lie_over(const RowSource& base, int levels = 1);

  Schema schema_;
  std::optional<std::int64_t> size_;
  int augments_ = 0;
  std::uint64_t gaps_ = 0;
  bool has_pictures_ = false;
  Mixture mixture_;

 private:
  int depth_ = 0;
};

using SourcePtr = std::shared_ptr<const RowSource>;

/// The mixture of a source with a size, or else all of it as one part.
inline Mixture parts_to_draw_from(const RowSource& source) {
  return source.mixture().empty() ? Mixture{{*source.size(), 1}} : source.mixture();
}

/// Leaves all to the `read` of a source with a size.
template <class Source>
class StatelessReader final : public Reader {
 public:
  explicit StatelessReader(const Source& source) : source_(source) {}

  std::size_t read(RowNumbers rows, RowRefs out) override {
    source_.read(rows, out);
    return rows.size();
  }

 private:
  const Source& source_;
};

/// A source with a size, whose readers need no state of their own.
class RandomAccessSource : public RowSource {
 public:
  using RowSource::RowSource;

  [[nodiscard]] std::unique_ptr<Reader> open(const Access& access) const final;

  // As Reader's.
  virtual void read(RowNumbers rows, RowRefs out) const = 0;
};

}  // namespace stoker
