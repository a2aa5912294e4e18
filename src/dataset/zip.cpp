#include <exception>

#include "core/locating_source.hpp"
#include "core/text.hpp"
#include "dataset/dataset_access.hpp"
#include "dataset/field_view.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

template <class Kind>
class Zip : public Kind {
 public:
  Zip(Dataset left, Dataset right)
      : left_(std::move(left)), right_(std::move(right)), schema_(left_.schema()) {
    schema_.insert(schema_.end(), right_.schema().begin(), right_.schema().end());
  }

  const Schema& schema() const override { return schema_; }

  std::vector<std::string> class_names() const override {
    return (find_field(right_.schema(), "label") ? right_ : left_).class_names();
  }

  std::string describe() const override {
    const std::string right = DatasetAccess::info(right_).describe();
    return formatted("{}{}{}", DatasetAccess::info(left_).describe(),
                     right.empty() ? "" : "\nwith ", right);
  }

 protected:
  std::size_t left_fields() const { return left_.schema().size(); }

  Dataset left_;
  Dataset right_;

 private:
  Schema schema_;
};

class IndexedZip final : public Zip<LocatingSource> {
 public:
  using Zip::Zip;

  std::int64_t size() const override { return left_.size(); }

  void advise(Access access) const override {
    stoker::advise(*DatasetAccess::indexed(left_), access);
    stoker::advise(*DatasetAccess::indexed(right_), access);
  }
  bool is_cheap() const override {
    return stoker::is_cheap(*DatasetAccess::indexed(left_)) &&
           stoker::is_cheap(*DatasetAccess::indexed(right_));
  }

  void locate(std::span<const std::int64_t> rows, Columns scratch,
              Addresses addresses) const override {
    stoker::locate(*DatasetAccess::indexed(left_), rows, scratch.first(left_fields()), addresses);
    stoker::locate(*DatasetAccess::indexed(right_), rows, scratch.subspan(left_fields()),
                   addresses.from_field(left_fields()));
  }
};

class SequentialZip final : public Zip<SequentialSource> {
 public:
  using Zip::Zip;

  std::unique_ptr<Reader> open() const override { return std::make_unique<Pair>(*this); }

 private:
  class Pair final : public Reader {
   public:
    explicit Pair(const SequentialZip& zip)
        : zip_(zip), left_(open_reader(zip.left_)), right_(open_reader(zip.right_)) {}

    bool read(Columns out) override {
      if (mismatch_) std::rethrow_exception(mismatch_);
      // Both sides move on even if one has a bad row, so that they stay in step.
      std::exception_ptr bad_row;
      const bool has_left = read_side(*left_, out.first(zip_.left_fields()), bad_row);
      const bool has_right = read_side(*right_, out.subspan(zip_.left_fields()), bad_row);
      ++rows_;
      if (bad_row) std::rethrow_exception(bad_row);
      if (has_left == has_right) return has_left;
      mismatch_ = std::make_exception_ptr(DataError(formatted(
          "zip: {} ends after {} rows, but {} has more. Check that the two belong together.",
          title_of(has_left ? zip_.right_ : zip_.left_), rows_ - 1,
          title_of(has_left ? zip_.left_ : zip_.right_))));
      std::rethrow_exception(mismatch_);
    }

   private:
    static bool read_side(Reader& side, Columns out, std::exception_ptr& bad_row) {
      try {
        return side.read(out);
      } catch (const DataError&) {
        if (!bad_row) bad_row = std::current_exception();
        return true;
      }
    }

    const SequentialZip& zip_;
    std::unique_ptr<Reader> left_;
    std::unique_ptr<Reader> right_;
    std::int64_t rows_ = 0;
    std::exception_ptr mismatch_;
  };
};

}  // namespace

Dataset zip(const Dataset& left, const Dataset& right) {
  const bool right_holds_labels = right.schema().size() == 1 && right.schema()[0].name == "data" &&
                                  find_field(left.schema(), "data");
  const Dataset added = right_holds_labels ? as_labels(right) : right;
  for (const Field& field : added.schema()) {
    if (find_field(left.schema(), field.name)) {
      throw OptionError(
          formatted("zip: both {} and {} have a field {}. Leave one out with select, or open a "
                    "file that holds only features with {} set to none.",
                    title_of(left), title_of(right), in_quotes(field.name), Option("label")));
    }
  }
  if (!left.has_size() || !added.has_size()) return std::make_shared<SequentialZip>(left, added);
  if (left.size() != added.size()) {
    throw DataError(
        formatted("zip: {} has {} samples, but {} has {}. Check that the two belong together, and "
                  "for text, {}.",
                  title_of(left), left.size(), title_of(added), added.size(), Option("header")));
  }
  return std::make_shared<IndexedZip>(left, added);
}

}  // namespace stoker
