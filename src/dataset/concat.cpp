#include <algorithm>
#include <set>

#include "core/messages.hpp"
#include "dataset/concat_readers.hpp"
#include "dataset/view.hpp"

namespace stoker {
namespace {

class Concat final : public MultiView {
 public:
  Concat(const std::vector<SourcePtr>& parts, Mixture mixture)
      : MultiView(flattened<Concat>(parts), parts[0]->schema()) {
    mixture_ = std::move(mixture);
    add_starts(starts_, 0, parts_);
    if (starts_.size() > parts_.size()) size_ = starts_.back();
  }

  std::unique_ptr<Reader> open(const Access& access) const override {
    return open_end_to_end(*this, parts_, starts_, access);
  }

  std::string describe() const override {
    std::vector<std::string> shares;
    for (const MixturePart& part : mixture_) shares.push_back(formatted("{:.3g}", part.share));
    std::string text = mixture_.empty()
                           ? formatted("a concatenation of {} parts", parts_.size())
                           : formatted("a mixture with the shares {}", list_of(shares));
    for (const SourcePtr& part : parts_) text += "\n" + part->describe();
    return text;
  }

  std::vector<std::string> class_names() const override { return parts_[0]->class_names(); }
  Vocabularies vocabularies() const override { return parts_[0]->vocabularies(); }

  std::vector<std::string> column_names(std::size_t field) const override {
    for (const SourcePtr& part : parts_) {
      if (auto names = part->column_names(field); !names.empty()) return names;
    }
    return {};
  }

  void locate(RowNumbers rows, Extents& out) const override {
    for (std::int64_t row : rows) {
      const std::size_t part = part_with(starts_, row);
      row -= starts_[part];
      parts_[part]->locate({&row, 1}, out);
    }
  }

  bool find_adjacent(std::int64_t first, std::int64_t count,
                     std::span<Adjacent> fields) const override {
    const std::size_t part = part_with(starts_, first);
    return first + count <= starts_[part + 1] &&
           parts_[part]->find_adjacent(first - starts_[part], count, fields);
  }

  SourcePtr items(std::int64_t begin, std::int64_t end) const override {
    std::vector<SourcePtr> pieces;
    for (std::int64_t row = begin; row < end;) {
      const std::size_t part = part_with(starts_, row);
      const std::int64_t stop = std::min(end, starts_[part + 1]);
      SourcePtr piece = parts_[part]->items(row - starts_[part], stop - starts_[part]);
      if (!piece) return nullptr;
      pieces.push_back(std::move(piece));
      row = stop;
    }
    return pieces.empty() ? nullptr : std::make_shared<Concat>(pieces, Mixture());
  }

  std::int64_t stored_row(std::int64_t row) const override {
    const std::size_t part = part_with(starts_, row);
    const std::uint64_t within = parts_[part]->stored_row(row - starts_[part]);
    return static_cast<std::int64_t>(within + starts_[part]);
  }

  std::string origin(std::int64_t row) const override {
    const std::size_t part = part_with(starts_, row);
    return parts_[part]->size() ? parts_[part]->origin(row - starts_[part])
                                : MultiView::origin(row);
  }

 private:
  Starts starts_;
};

std::vector<std::string> all_column_names(const Dataset& data) {
  std::vector<std::string> all;
  for (std::size_t field = 0; field < data.schema().size(); ++field) {
    std::ranges::move(source_of(data)->column_names(field), std::back_inserter(all));
  }
  return all;
}

// Each header is compared with the first that there is.
void require_one_column_order(const std::vector<Dataset>& parts, std::string_view operation) {
  const Dataset* first = nullptr;
  std::vector<std::string> ours;
  for (const Dataset& part : parts) {
    std::vector<std::string> theirs = all_column_names(part);
    if (ours.empty()) std::tie(first, ours) = std::pair(&part, theirs);
    if (ours.size() != theirs.size() || ours == theirs) continue;
    if (std::multiset(ours.begin(), ours.end()) != std::multiset(theirs.begin(), theirs.end())) {
      continue;
    }
    const auto [our_name, their_name] = std::ranges::mismatch(ours, theirs);
    throw data_error("{}: {} has the column {} where {} has {}. Save both in one order of columns.",
                     operation, title_of(part), in_quotes(*their_name), title_of(*first),
                     in_quotes(*our_name));
  }
}

}  // namespace

Dataset join_rows(const std::vector<Dataset>& parts, Mixture mixture, std::string_view operation) {
  const Vocabularies vocabularies = parts[0].vocabularies();
  for (const Dataset& part : parts) {
    if (part.schema() != parts[0].schema()) {
      throw data_error(
          "{}: {} has the fields {}, but {} has {}. Open them with the same dtype and shape, or "
          "cast or reshape one.",
          operation, title_of(part), list_of(part.schema()), title_of(parts[0]),
          list_of(parts[0].schema()));
    }
    if (part.class_names() != parts[0].class_names()) {
      throw data_error(
          "{}: {} and {} number their classes differently. Open both with the same {}, or set the "
          "labels of both in a map.",
          operation, title_of(part), title_of(parts[0]), Option("classes"));
    }
    if (part.vocabularies() != vocabularies) {
      throw data_error(
          "{}: {} and {} number their categories differently. Open both with the same {}.",
          operation, title_of(part), title_of(parts[0]), Option("vocabularies"));
    }
  }
  require_one_column_order(parts, operation);
  std::vector<SourcePtr> sources(parts.size());
  std::ranges::transform(parts, sources.begin(), source_of);
  return make_dataset<Concat>(sources, std::move(mixture));
}

Dataset concat(const std::vector<Dataset>& parts) {
  if (parts.empty()) throw OptionError("concat: there are no parts. Give at least one.");
  for (const Dataset& part : parts) require_unmixed(part, "concat");
  return join_rows(parts, {}, "concat");
}

}  // namespace stoker
