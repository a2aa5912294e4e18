#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "stoker/error.hpp"
#include "stoker/export.hpp"
#include "stoker/schema.hpp"
#include "stoker/source.hpp"

namespace stoker {

class RowSource;

/// A cheap, immutable handle to a source.
/// Ownership: copies, views and loaders share the source, which lives as long as any of them.
///   A moved-from Dataset may only be assigned to or destroyed.
/// Files: must not change while it lives. If one's size or time does, reading throws DataError.
/// Threading: any number of threads and loaders may use one Dataset at once.
class STOKER_API Dataset {
 public:
  /// Throws OptionError if `source` is null or its schema is impossible.
  template <class S>
  requires(std::derived_from<S, Source> || std::derived_from<S, SequentialSource>)
      // NOLINTNEXTLINE(google-explicit-constructor)
      Dataset(std::shared_ptr<S> source)
      : Dataset(Internal{}, adapt(std::shared_ptr<const KindOf<S>>(std::move(source)))) {}

  [[nodiscard]] const Schema& schema() const&;
  [[nodiscard]] Schema schema() const&& { return schema(); }

  /// False for a sequential source.
  [[nodiscard]] bool has_size() const;

  /// The number of samples. Throws OptionError for a sequential source.
  [[nodiscard]] std::int64_t size() const;

  /// The name of each class, indexed by label. Empty if labels have no names.
  [[nodiscard]] std::vector<std::string> class_names() const;

  /// For people: the format, every guess made and the option that overrides it, and the fields.
  [[nodiscard]] std::string describe() const;

  /// The same, with options spelled as by Error::what_with.
  [[nodiscard]] std::string describe_with(const OptionSpelling& spelling) const;
  /// What opening noticed that may well be misread, each with the option that settles it. Empty for
  /// a clean file. `describe` has them too.
  [[nodiscard]] std::vector<std::string> doubts() const;
  [[nodiscard]] std::vector<std::string> doubts_with(const OptionSpelling& spelling) const;

  // Views copy no samples. They throw OptionError for a field or row that does not exist, and
  // where they would lie more than 2,048 deep.

  /// The named fields, in the given order.
  [[nodiscard]] Dataset select(const std::vector<std::string>& fields) const;

  /// With the field `from` named `to`, which no other field may be.
  [[nodiscard]] Dataset rename(const std::string& from, std::string to) const;
  /// With the field `data` in another shape of as many elements.
  [[nodiscard]] Dataset reshape(const Shape& shape) const;

  /// With the field `data` converted as it is read, so that fewer bytes travel and stay resident.
  /// Floats round; a value that overflows, or that an integer type cannot hold, is a DataError.
  [[nodiscard]] Dataset cast(DType dtype) const;

  // These need a size.

  /// Rows [begin, end).
  [[nodiscard]] Dataset slice(std::int64_t begin, std::int64_t end) const;

  /// The given rows in the given order. They may repeat.
  [[nodiscard]] Dataset subset(std::vector<std::int64_t> rows) const;

  /// Shuffles by `seed`, then parts the rows: `fraction` of them, rounded to nearest, come first.
  /// Throws OptionError if either part would be empty.
  [[nodiscard]] std::pair<Dataset, Dataset> split(double fraction, std::uint64_t seed = 0) const;

 private:
  friend struct DatasetAccess;

  struct Internal {};
  template <class S>
  using KindOf = std::conditional_t<std::derived_from<S, Source>, Source, SequentialSource>;

  Dataset(Internal /*tag*/, std::shared_ptr<const RowSource> source);
  static std::shared_ptr<const RowSource> adapt(const std::shared_ptr<const Source>& source);
  static std::shared_ptr<const RowSource> adapt(
      const std::shared_ptr<const SequentialSource>& source);

  std::shared_ptr<const RowSource> source_;
};

/// Joins fields side by side. If both have a field `data` and it is the only field of `right`, that
/// one becomes `label`, with integers as `i64`: `zip(open("x.npy"), open("y.npy"))` just works.
/// Errors: OptionError for any other clash of names, DataError if the lengths differ.
[[nodiscard]] STOKER_API Dataset zip(const Dataset& left, const Dataset& right);

/// Joins rows end to end. Throws DataError unless all schemas and class names agree, or if headers
/// have the same columns in different orders.
[[nodiscard]] STOKER_API Dataset concat(const std::vector<Dataset>& parts);

}  // namespace stoker
