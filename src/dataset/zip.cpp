#include <algorithm>

#include "core/messages.hpp"
#include "dataset/view.hpp"

namespace stoker {
namespace {

class SideBySideReader final : public Reader {
 public:
  SideBySideReader(const std::vector<SourcePtr>& parts, bool forwards, Access access)
      : parts_(parts), forwards_(forwards) {
    for (const SourcePtr& part : parts) {
      readers_.push_back(part->open(access));
      access.augments_before += part->augments();
    }
  }

  // Every part moves on even if one has a bad row, so that they stay in step.
  std::size_t read(RowNumbers rows, RowRefs out) override {
    std::array<std::size_t, kMaxFields> storage{};
    const std::span counts(storage.data(), parts_.size());
    for (std::size_t part = 0, field = 0; part < parts_.size() && !mismatch_; ++part) {
      const RowSource& source = *parts_[part];
      const std::size_t left = forwards_ && source.size() ? *source.size() - rows[0] : rows.size();
      const std::size_t fields = source.schema().size();
      if (left > 0) {
        counts[part] = readers_[part]->read(rows.first(std::min(left, rows.size())),
                                            out.some_fields(field, fields));
      }
      field += fields;
    }
    const auto [fewest, most] = std::ranges::minmax_element(counts);
    if (*fewest != *most) {
      mismatch_ = std::make_exception_ptr(data_error(
          "zip: {} ends after {} rows, but {} has more. Check that the two belong together.",
          parts_[fewest - counts.begin()]->title(), rows[*fewest],
          parts_[most - counts.begin()]->title()));
    }
    if (!mismatch_) return *most;
    for (std::size_t i = *fewest; i < rows.size(); ++i) out.fail(i, Fault::failure(mismatch_));
    return rows.size();
  }

 private:
  const std::vector<SourcePtr>& parts_;
  bool forwards_;
  std::vector<std::unique_ptr<Reader>> readers_;
  std::exception_ptr mismatch_;  // spoils the rest of the pass
};

bool is_mixture(const Dataset& data) { return !source_of(data)->mixture().empty(); }

// With a size, one side alone may have lost rows, and the other been made to match.
void require_same_gaps(const RowSource& left, const RowSource& right) {
  const auto shifts = [](const RowSource& side, const RowSource& other) {
    return side.gaps() != 0 && (other.gaps() != 0 || !side.size());
  };
  if (left.gaps() == right.gaps() || (!shifts(left, right) && !shifts(right, left))) return;
  throw option_error(
      "zip: {} and {} may not have lost the same bad rows, and would be out of step. Zip first, "
      "and call without_bad_rows on the result.",
      left.title(), right.title());
}

class Zip final : public MultiView {
 public:
  Zip(const Dataset& left, const Dataset& right)
      : MultiView(flattened<Zip>({source_of(left), source_of(right)}), left.schema()) {
    schema_.insert(schema_.end(), right.schema().begin(), right.schema().end());
    if (left.has_size() && right.has_size()) size_ = left.size();
    augments_ = source_of(left)->augments() + source_of(right)->augments();
    mixture_ = source_of(is_mixture(left) ? left : right)->mixture();
  }

  std::unique_ptr<Reader> open(const Access& access) const override {
    return std::make_unique<SideBySideReader>(parts_, !size_, access);
  }

  std::string describe() const override {
    std::string text = parts_[0]->describe();
    for (const SourcePtr& part : std::span(parts_).subspan(1)) {
      if (const std::string more = part->describe(); !more.empty()) text += "\nwith " + more;
    }
    return text;
  }

  std::vector<std::string> class_names() const override {
    return part_with(find_field(schema_, "label").value_or(0)).first->class_names();
  }

  Vocabularies vocabularies() const override {
    return part_with(find_field(schema_, "categories").value_or(0)).first->vocabularies();
  }

  std::vector<std::string> column_names(std::size_t field) const override {
    const auto [part, own_field] = part_with(field);
    return part->column_names(own_field);
  }

  void locate(RowNumbers rows, Extents& out) const override {
    for (const SourcePtr& part : parts_) part->locate(rows, out);
  }
  bool find_adjacent(std::int64_t first, std::int64_t count,
                     std::span<Adjacent> fields) const override {
    for (const SourcePtr& part : parts_) {
      if (!part->find_adjacent(first, count, fields.first(part->schema().size()))) return false;
      fields = fields.subspan(part->schema().size());
    }
    return true;
  }
  std::int64_t stored_row(std::int64_t row) const override {
    for (const SourcePtr& part : parts_) {
      if (const std::int64_t stored = part->stored_row(row); stored != row) return stored;
    }
    return row;
  }

  std::string origin(std::int64_t row) const override { return parts_[0]->origin(row); }

 private:
  [[nodiscard]] std::pair<const RowSource*, std::size_t> part_with(std::size_t field) const {
    auto part = parts_.begin();
    for (; field >= (*part)->schema().size(); ++part) field -= (*part)->schema().size();
    return {part->get(), field};
  }
};

}  // namespace

Dataset zip(const Dataset& left, const Dataset& right) {
  const bool right_holds_labels = right.schema().size() == 1 && right.schema()[0].name == "data" &&
                                  find_field(left.schema(), "data");
  if (right_holds_labels && find_field(left.schema(), "label")) {
    throw option_error(
        "zip: both {} and {} have a field \"data\", and the first has its \"label\" already. Give "
        "the second's another name with rename, or open a file that holds only features with {} "
        "set to none.",
        title_of(left), title_of(right), Option("label"));
  }
  const Dataset added = right_holds_labels ? as_labels(right) : right;
  for (const Field& field : added.schema()) {
    if (find_field(left.schema(), field.name)) {
      throw option_error(
          "zip: both {} and {} have a field {}. Change one with rename, leave one out with select, "
          "or open a file that holds only features with {} set to none.",
          title_of(left), title_of(right), in_quotes(field.name), Option("label"));
    }
  }
  require_same_gaps(*source_of(left), *source_of(added));
  if (left.has_size() && added.has_size() && left.size() != added.size()) {
    throw data_error(
        "zip: {} has {} samples, but {} has {}. Check that the two belong together, and for text, "
        "{}.",
        title_of(left), left.size(), title_of(added), added.size(), Option("header"));
  }
  if (!left.has_size() || !added.has_size() ||
      (is_mixture(left) && is_mixture(added) &&
       source_of(left)->mixture() != source_of(added)->mixture())) {
    require_unmixed(left, "zip");
    require_unmixed(added, "zip");
  }
  return make_dataset<Zip>(left, added);
}

}  // namespace stoker
