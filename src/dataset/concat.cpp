#include <algorithm>
#include <array>

#include "core/column_naming.hpp"
#include "core/locating_source.hpp"
#include "core/text.hpp"
#include "dataset/dataset_access.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

template <class Kind>
class Concatenation : public Kind, public ColumnNaming {
 public:
  explicit Concatenation(std::vector<Dataset> parts) : parts_(std::move(parts)) {}

  const Schema& schema() const override { return parts_[0].schema(); }
  std::vector<std::string> class_names() const override { return parts_[0].class_names(); }

  std::vector<std::string> column_names() const override {
    return column_names_of(DatasetAccess::info(parts_[0]));
  }
  [[nodiscard]] const std::vector<Dataset>& parts() const { return parts_; }

  std::string describe() const override {
    std::string text = formatted("a concatenation of {} parts", parts_.size());
    for (const Dataset& part : parts_) text += "\n" + DatasetAccess::info(part).describe();
    return text;
  }

 protected:
  std::vector<Dataset> parts_;
};

class IndexedConcatenation final : public Concatenation<LocatingSource> {
 public:
  explicit IndexedConcatenation(const std::vector<Dataset>& parts) : Concatenation(parts) {
    for (const Dataset& part : parts) starts_.push_back(starts_.back() + part.size());
  }

  std::int64_t size() const override { return starts_.back(); }

  void advise(Access access) const override {
    for (const Dataset& part : parts_) stoker::advise(*DatasetAccess::indexed(part), access);
  }
  bool is_cheap() const override {
    return std::ranges::all_of(parts_, [](const Dataset& part) {
      return stoker::is_cheap(*DatasetAccess::indexed(part));
    });
  }

  void locate(std::span<const std::int64_t> rows, Columns scratch,
              Addresses addresses) const override {
    const ColumnSet columns(scratch, rows.size());
    std::array<std::int64_t, kMaxLocatedRows> local;
    for (std::size_t first = 0; first < rows.size();) {
      const auto end = std::ranges::upper_bound(starts_, rows[first]);
      const std::int64_t start = end[-1];
      std::size_t count = 0;
      for (const std::int64_t row : rows.subspan(first)) {
        if (row < start || row >= *end) break;
        local[count++] = row - start;
      }
      stoker::locate(*DatasetAccess::indexed(parts_[end - starts_.begin() - 1]),
                     {local.data(), count}, columns.rows(first, count), addresses.from_row(first));
      first += count;
    }
  }

 private:
  std::vector<std::int64_t> starts_{0};
};

class SequentialConcatenation final : public Concatenation<SequentialSource> {
 public:
  using Concatenation::Concatenation;

  std::unique_ptr<Reader> open() const override { return std::make_unique<Chain>(parts_); }

 private:
  class Chain final : public Reader {
   public:
    explicit Chain(std::span<const Dataset> parts) : left_(parts) {}

    bool read(Columns out) override {
      for (; !left_.empty(); left_ = left_.subspan(1), reader_.reset()) {
        if (!reader_) reader_ = open_reader(left_.front());
        if (reader_->read(out)) return true;
      }
      return false;
    }

   private:
    std::span<const Dataset> left_;
    std::unique_ptr<Reader> reader_;
  };
};

// Joining one part at a time must not nest deeper and deeper.
std::vector<Dataset> flattened(const std::vector<Dataset>& parts) {
  std::vector<Dataset> flat;
  for (const Dataset& part : parts) {
    const SourceInfo* source = &DatasetAccess::info(part);
    if (const auto* indexed = dynamic_cast<const IndexedConcatenation*>(source)) {
      flat.insert(flat.end(), indexed->parts().begin(), indexed->parts().end());
    } else if (const auto* stream = dynamic_cast<const SequentialConcatenation*>(source)) {
      flat.insert(flat.end(), stream->parts().begin(), stream->parts().end());
    } else {
      flat.push_back(part);
    }
  }
  return flat;
}

void require_same_column_order(const Dataset& first, const Dataset& other) {
  std::vector<std::string> ours = column_names_of(DatasetAccess::info(first));
  std::vector<std::string> theirs = column_names_of(DatasetAccess::info(other));
  if (ours.size() != theirs.size() || ours == theirs) return;
  const auto [our_name, their_name] = std::ranges::mismatch(ours, theirs);
  const std::string message =
      formatted("concat: {} has the column {} where {} has {}. Save both in one order of columns.",
                title_of(other), in_quotes(*their_name), title_of(first), in_quotes(*our_name));
  std::ranges::sort(ours);
  std::ranges::sort(theirs);
  if (ours == theirs) throw DataError(message);
}

}  // namespace

Dataset concat(const std::vector<Dataset>& parts) {
  if (parts.empty()) throw OptionError("concat: there are no parts. Give at least one.");
  for (const Dataset& part : parts) {
    if (part.schema() != parts[0].schema()) {
      throw DataError(formatted(
          "concat: {} has the fields {}, but {} has {}. Open them with the same dtype and shape.",
          title_of(part), list_of(part.schema()), title_of(parts[0]), list_of(parts[0].schema())));
    }
    if (part.class_names() != parts[0].class_names()) {
      throw DataError(formatted(
          "concat: {} and {} number their classes differently. Open both with the same {}.",
          title_of(part), title_of(parts[0]), Option("classes")));
    }
    require_same_column_order(parts[0], part);
  }
  if (std::ranges::all_of(parts, &Dataset::has_size)) {
    return std::make_shared<IndexedConcatenation>(flattened(parts));
  }
  return std::make_shared<SequentialConcatenation>(flattened(parts));
}

}  // namespace stoker
