#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "stoker/error.hpp"
#include "stoker/export.hpp"
#include "stoker/progress.hpp"
#include "stoker/random.hpp"
#include "stoker/resize.hpp"
#include "stoker/sample.hpp"
#include "stoker/schema.hpp"
#include "stoker/sequences.hpp"
#include "stoker/source.hpp"

namespace stoker {

class RowSource;
class Shelves;

/// A cheap, immutable handle to a source.
/// Ownership: copies, views and loaders share the source, which lives as long as any of them.
///   A moved-from Dataset may only be assigned to or destroyed.
/// Files: must not change while it lives. If one's size or time does, reading throws DataError.
/// Threading: any number of threads and loaders may use one Dataset at once.
class STOKER_API Dataset {
 public:
  /// Throws OptionError if `source` is null or its schema is impossible.
  template <class S>
  requires(std::derived_from<S, Source> || std::derived_from<S, SequentialSource> ||
           std::derived_from<S, SampleSource>)
      // NOLINTNEXTLINE(google-explicit-constructor)
      Dataset(std::shared_ptr<S> source)
      : Dataset(Internal{}, adapt(std::shared_ptr<const KindOf<S>>(std::move(source)))) {}

  /// The fields of every sample.
  [[nodiscard]] const Schema& schema() const&;
  [[nodiscard]] Schema schema() const&& { return schema(); }

  /// False for a sequential source.
  [[nodiscard]] bool has_size() const;

  /// The number of samples. Throws OptionError for a sequential source.
  [[nodiscard]] std::int64_t size() const;

  /// The name of each class, indexed by label. Empty if labels have no names.
  [[nodiscard]] std::vector<std::string> class_names() const;

  /// For each element of the field `categories`, the text that its numbers stand for, from 1.
  /// Empty if there is no such field.
  [[nodiscard]] std::vector<std::vector<std::string>> vocabularies() const;

  /// For people: the format, every guess made and the option that overrides it, and the fields.
  [[nodiscard]] std::string describe() const;

  /// The same, with options spelled as by Error::what_with.
  [[nodiscard]] std::string describe_with(const OptionSpelling& spelling) const;

  /// What opening noticed that may well be misread, each with the option that settles it. Empty for
  /// a clean file. `describe` has them too.
  [[nodiscard]] std::vector<std::string> doubts() const;

  /// The same, with options spelled as by Error::what_with.
  [[nodiscard]] std::vector<std::string> doubts_with(const OptionSpelling& spelling) const;

  /// One sample. An `augment` runs as at position `row` of epoch 0 with seed 0.
  /// Errors: RowError if it is bad; OptionError if there is no such row, or no size.
  [[nodiscard]] Sample read(std::int64_t row) const;

  /// For people: the file that a row comes from, and its line or key. Throws OptionError if there
  /// is no such row.
  [[nodiscard]] std::string origin(std::int64_t row) const;

  /// Reads and decodes everything now, on all cores, for all loaders and views of the result. Bad
  /// rows stay bad. A sequential source gains a size.
  /// Errors: whatever fails and is no bad row; DeviceError if the rows do not fit; OptionError
  ///   after `augment`, which it would freeze.
  [[nodiscard]] Dataset cache(const Progress& progress = {}) const;

  /// @name Views
  /// They copy no samples. They throw OptionError for a field or row that does not exist, and where
  /// they would lie more than 2,048 deep.
  /// @{

  /// The named fields, in the given order.
  [[nodiscard]] Dataset select(const std::vector<std::string>& fields) const;

  /// With the field `from` named `to`, which no other field may be.
  [[nodiscard]] Dataset rename(const std::string& from, std::string to) const;

  /// With the field `data` in another shape of as many elements.
  [[nodiscard]] Dataset reshape(const Shape& shape) const;

  /// With the field `data` converted as it is read, so that fewer bytes travel and stay resident.
  /// Floats round; a value that overflows, or that an integer type cannot hold, is a DataError.
  [[nodiscard]] Dataset cast(DType dtype) const;

  /// With the pictures of `field`, whose channels come first, resized as they are read. It cannot
  /// be random: that is for Transform::resize. Two by `short_side` need a `cache` between them.
  [[nodiscard]] Dataset resize(const Resize& size, const std::string& field = "data") const;

  /// With `fields` set by `function`. They replace those of the same names, or come last, and the
  /// others pass through. It must give the same for a row each time, since results may be kept.
  /// Threading: `function` runs on a loader's workers, several at once.
  /// Errors: a DataError from it makes the row bad. Anything else spoils the batch, and is nested
  ///   in an Error. Both come with the sample's origin.
  [[nodiscard]] Dataset map(Schema fields,
                            std::function<void(const Sample& in, Sample& out)> function) const;

  /// As `map`, but it runs anew at every position of every epoch, so the rows are never resident.
  /// Take all that is random from `random`, and batches stay the same on any threads and ranks.
  [[nodiscard]] Dataset augment(
      Schema fields,
      std::function<void(const Sample& in, Sample& out, Random& random)> function) const;

  /// The rows that can be read. With a size, it reads everything now, on all cores, and calls
  /// `left_out` for each bad row in order. A stream drops them as it goes, and calls `left_out` in
  /// every pass, on the thread that reads it.
  /// Errors: whatever fails and is no bad row; DataError if all are bad; OptionError after
  ///   `augment`.
  [[nodiscard]] Dataset without_bad_rows(std::function<void(const RowError&)> left_out = {},
                                         const Progress& progress = {}) const;

  /// @}
  /// @name Views that choose or regroup rows
  /// These need a size, and throw OptionError for a mixture: use them on its parts.
  /// @{

  /// Rows [begin, end).
  [[nodiscard]] Dataset slice(std::int64_t begin, std::int64_t end) const;

  /// The given rows in the given order. They may repeat.
  [[nodiscard]] Dataset subset(std::vector<std::int64_t> rows) const;

  /// Shuffles by `seed`, then parts the rows: `fraction` of them, rounded to nearest, come first.
  /// Throws OptionError if either part would be empty.
  [[nodiscard]] std::pair<Dataset, Dataset> split(double fraction, std::uint64_t seed = 0) const;

  /// Each row is `length` consecutive rows, in every field but `label`. Sequences are first put end
  /// to end, and `data` must then be the only field. A last, short window is left out, and one that
  /// has a bad row is bad. Sequences that are not stored end to end have every length read now.
  /// Errors: DataError if not one fits; OptionError for pictures of any sizes, after `augment`, and
  ///   if bad rows that are no sequences were left out.
  [[nodiscard]] Dataset windows(const Windows& windows, const Progress& progress = {}) const;

  /// Whole sequences, fitted into as few rows of `length` as best fit finds. Every field must be a
  /// sequence, all as long. Adds the i32 fields `positions`, from 0 in each sequence, and
  /// `segments`, which numbers a row's sequences from 1; both are 0 in padding. It reads every
  /// length now. A bad row stays one row, and empty sequences are left out.
  /// Errors: whatever fails and is no bad row; OptionError after `augment`.
  [[nodiscard]] Dataset pack(const Packing& packing, const Progress& progress = {}) const;

  /// @}

 private:
  friend struct DatasetAccess;

  struct Internal {};
  template <class S>
  using KindOf = std::conditional_t<
      std::derived_from<S, Source>, Source,
      std::conditional_t<std::derived_from<S, SampleSource>, SampleSource, SequentialSource>>;

  Dataset(Internal /*tag*/, std::shared_ptr<const RowSource> source);
  static std::shared_ptr<const RowSource> adapt(const std::shared_ptr<const Source>& source);
  static std::shared_ptr<const RowSource> adapt(
      const std::shared_ptr<const SequentialSource>& source);
  static std::shared_ptr<const RowSource> adapt(const std::shared_ptr<const SampleSource>& source);

  std::shared_ptr<const RowSource> source_;
  std::shared_ptr<Shelves> shelves_;
};

/// Joins fields side by side. If both have a field `data` and it is the only field of `right`, that
/// one becomes `label`, with integers of a fixed shape as `i64`, so that
/// `zip(open("x.npy"), open("y.npy"))` just works.
/// Errors: OptionError for any other clash of names, mixtures that differ, or sides that have lost
///   different bad rows; DataError if the lengths differ.
[[nodiscard]] STOKER_API Dataset zip(const Dataset& left, const Dataset& right);

/// Joins rows end to end. Throws DataError unless all schemas, class names and vocabularies agree,
/// or if headers have the same columns in different orders; OptionError for a mixture.
[[nodiscard]] STOKER_API Dataset concat(const std::vector<Dataset>& parts);

/// A concat that loaders draw from by `shares`, which need not add up to 1. Over any stretch of
/// positions each part is within 7 samples of its share. It goes through its rows in the loader's
/// `order`, on from epoch to epoch. A part that is a mixture counts as its parts.
/// Errors: as concat; OptionError for a sequential source, an empty part with a share, or shares
///   that are negative, not finite, all zero or not one for each part.
[[nodiscard]] STOKER_API Dataset mix(const std::vector<Dataset>& parts,
                                     const std::vector<double>& shares);

/// For LoaderOptions::weights: with these, every value of `label` is drawn equally often, within
/// each part of a mixture. It reads every row.
/// Errors: RowError for a bad row; OptionError after `augment`, and unless there is a size and a
///   label of one integer.
[[nodiscard]] STOKER_API std::vector<double> balanced_weights(const Dataset& data,
                                                              const Progress& progress = {});

}  // namespace stoker
