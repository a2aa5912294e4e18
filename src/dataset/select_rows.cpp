// Slices, subsets and splits: some rows of a source, in some order.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/messages.hpp"
#include "dataset/view.hpp"
#include "order/row_order.hpp"

namespace stoker {
namespace {

// Turns rows of a view into rows of what lies beneath it, in place.
using RowMap = std::function<void(std::span<std::int64_t>)>;

// Skips some rows. It keeps only those, and finds its way among them in about constant time.
class RowSkipper {
 public:
  RowSkipper(std::vector<std::int64_t> skipped, std::int64_t kept, std::int64_t first)
      : kept_before_(std::move(skipped)),
        shift_(std::bit_width(kept / (4 * kept_before_.size() + 1))),
        first_(first) {
    for (std::int64_t i = 0; std::int64_t & row : kept_before_) row -= i++;
    for (std::int64_t bucket = 0; bucket <= (kept >> shift_) + 1; ++bucket) {
      starts_.push_back(std::ranges::lower_bound(kept_before_, bucket << shift_) -
                        kept_before_.begin());
    }
  }

  void operator()(std::span<std::int64_t> rows) const {
    const auto all = kept_before_.begin();
    for (std::int64_t& row : rows) {
      const std::int64_t* const bucket = &starts_[row >> shift_];
      row += first_ + (std::upper_bound(all + bucket[0], all + bucket[1], row) - all);
    }
  }

 private:
  std::vector<std::int64_t> kept_before_;  // each skipped row
  std::uint64_t shift_;
  std::int64_t first_;
  std::vector<std::int64_t> starts_;  // in those, of each bucket of 2^shift_ kept rows
};

class SelectedRows final : public PlainView {
 public:
  explicit SelectedRows(const SourcePtr& base) : PlainView(base, base->schema(), base->size()) {}

  static SelectedRows of(const Dataset& data) {
    const auto* view = same_view<SelectedRows>(*source_of(data));
    return view != nullptr ? *view : SelectedRows(source_of(data));
  }

  [[nodiscard]] Dataset slice(std::int64_t begin, std::int64_t end) const {
    SelectedRows view = *this;
    view.first_ += begin;
    view.size_ = end - begin;
    view.sliced_ = true;
    return make_dataset<SelectedRows>(std::move(view));
  }

  [[nodiscard]] Dataset subset(std::vector<std::int64_t> rows) const {
    to_base(rows);
    SelectedRows view(base_);
    view.size_ = std::ssize(rows);
    view.notes_ = notes_;
    view.gaps_ = gaps_;
    view.add_map("a subset of ", [chosen = std::move(rows)](std::span<std::int64_t> wanted) {
      for (std::int64_t& row : wanted) row = chosen[row];
    });
    return make_dataset<SelectedRows>(std::move(view));
  }

  [[nodiscard]] SelectedRows shuffled(std::uint64_t seed) const {
    SelectedRows view = *this;
    const Permutation permutation(*size_, key_for(Purpose::split, seed, 0));
    view.add_map(formatted("a shuffle (seed {}) of ", seed),
                 [permutation, first = first_](std::span<std::int64_t> rows) {
                   permute_all(permutation, rows);
                   for (std::int64_t& row : rows) row += first;
                 });
    return view;
  }

  [[nodiscard]] Dataset without(std::vector<std::int64_t> rows) const {
    SelectedRows view = *this;
    view.size_ = *size_ - std::ssize(rows);
    for (std::int64_t end = 0; MixturePart & part : view.mixture_) {
      const auto first = std::ranges::lower_bound(rows, end);
      end += part.size;
      part.size -= std::ranges::lower_bound(rows, end) - first;
    }
    require_rows_to_draw(view.mixture_, "without_bad_rows");
    for (const std::int64_t row : rows) view.gaps_ = draw(view.gaps_, row);
    view.notes_ += formatted("\n  bad rows left out: {}", rows.size());
    view.add_map("", RowSkipper(std::move(rows), *view.size_, first_));
    return make_dataset<SelectedRows>(std::move(view));
  }

  std::string describe() const override { return prefix() + base_->describe() + notes_; }

  std::int64_t stored_row(std::int64_t row) const override {
    to_base({&row, 1});
    return base_->stored_row(row);
  }

  std::string origin(std::int64_t row) const override {
    to_base({&row, 1});
    return base_->origin(row);
  }

  std::size_t read(Reader& base, RowNumbers rows, RowRefs out) const override {
    return base.read(mapped(rows, Room()), out);
  }
  void locate(RowNumbers rows, Extents& out) const override {
    base_->locate(mapped(rows, Room()), out);
  }
  bool find_adjacent(std::int64_t first, std::int64_t count,
                     std::span<Adjacent> fields) const override {
    return maps_.empty() && base_->find_adjacent(first_ + first, count, fields);
  }
  SourcePtr items(std::int64_t begin, std::int64_t end) const override {
    return maps_.empty() ? base_->items(first_ + begin, first_ + end) : nullptr;
  }

 private:
  using Room = std::array<std::int64_t, kMaxRowsPerRead>;

  RowNumbers mapped(RowNumbers rows, Room&& room) const {
    std::ranges::copy(rows, room.begin());
    to_base({room.data(), rows.size()});
    return {room.data(), rows.size()};
  }

  [[nodiscard]] std::string prefix() const {
    return (sliced_ ? formatted("rows [{}, {}) of ", first_, first_ + *size_) : "") + maps_name_;
  }

  // The map takes over the slice so far.
  void add_map(const std::string& name, RowMap map) {
    maps_name_ = name + prefix();
    maps_.insert(maps_.begin(), std::make_shared<const RowMap>(std::move(map)));
    first_ = 0;
    sliced_ = false;
  }

  void to_base(std::span<std::int64_t> rows) const {
    for (std::int64_t& row : rows) row += first_;
    for (const auto& map : maps_) (*map)(rows);
  }

  std::int64_t first_ = 0;
  bool sliced_ = false;
  std::vector<std::shared_ptr<const RowMap>> maps_;  // outermost first
  std::string maps_name_;
  std::string notes_;  // lines of the description
};

}  // namespace

Dataset without_rows(const Dataset& data, std::vector<std::int64_t> left_out) {
  return left_out.empty() ? data : SelectedRows::of(data).without(std::move(left_out));
}

Dataset Dataset::slice(std::int64_t begin, std::int64_t end) const {
  require_unmixed(*this, "slice");
  if (begin < 0 || begin > end || end > size()) {
    throw option_error("slice: rows [{}, {}) do not lie within the {} rows of {}.", begin, end,
                       size(), title_of(*this));
  }
  return SelectedRows::of(*this).slice(begin, end);
}

Dataset Dataset::subset(std::vector<std::int64_t> rows) const {
  require_unmixed(*this, "subset");
  const std::int64_t available = size();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] < 0 || rows[i] >= available) {
      throw option_error("subset: entry {} is row {}, but {} has rows [0, {}).", i, rows[i],
                         title_of(*this), available);
    }
  }
  return SelectedRows::of(*this).subset(std::move(rows));
}

std::pair<Dataset, Dataset> Dataset::split(double fraction, std::uint64_t seed) const {
  require_unmixed(*this, "split");
  const std::int64_t all = size();
  const double first = std::round(fraction * static_cast<double>(all));
  if (!(first >= 1 && first < static_cast<double>(all))) {
    throw option_error(
        "split: a fraction of {} of the {} rows of {} leaves one part empty. Give one between 0 "
        "and 1 that leaves each a row.",
        fraction, all, title_of(*this));
  }
  const SelectedRows shuffled = SelectedRows::of(*this).shuffled(seed);
  const auto boundary = static_cast<std::int64_t>(first);
  return {shuffled.slice(0, boundary), shuffled.slice(boundary, all)};
}

}  // namespace stoker
