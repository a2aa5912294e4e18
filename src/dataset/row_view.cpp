#include "dataset/row_view.hpp"

#include <algorithm>
#include <array>

#include "core/column_naming.hpp"
#include "core/locating_source.hpp"
#include "core/text.hpp"
#include "dataset/dataset_access.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

// Slices and subsets of a view refer to its base, so that narrowing in a loop does not nest.
class RowView final : public LocatingSource, public ColumnNaming {
 public:
  RowView(std::shared_ptr<const Source> base, std::int64_t size, RowMap map, std::string name)
      : base_(std::move(base)),
        size_(size),
        map_(std::make_shared<const RowMap>(std::move(map))),
        name_(std::move(name)) {}

  static RowView of(const Dataset& data) {
    const std::shared_ptr<const Source>& source = DatasetAccess::indexed(data);
    if (const auto* view = dynamic_cast<const RowView*>(source.get())) return *view;
    return {source, data.size(), [](std::span<std::int64_t> /*rows*/) {}, ""};
  }

  [[nodiscard]] Dataset slice(std::int64_t begin, std::int64_t end) const {
    const auto view = std::make_shared<RowView>(*this);
    view->first_ += begin;
    view->size_ = end - begin;
    view->whole_ = false;
    return view;
  }

  [[nodiscard]] Dataset subset(std::vector<std::int64_t> rows) const {
    for (std::size_t at = 0; at < rows.size(); at += kMaxLocatedRows) {
      to_base(std::span(rows).subspan(at, std::min(kMaxLocatedRows, rows.size() - at)));
    }
    const std::int64_t count = std::ssize(rows);
    auto look_up = [chosen = std::move(rows)](std::span<std::int64_t> wanted) {
      for (std::int64_t& row : wanted) row = chosen[row];
    };
    return std::make_shared<RowView>(base_, count, std::move(look_up), "a subset of ");
  }

  const Schema& schema() const override { return base_->schema(); }
  std::vector<std::string> class_names() const override { return base_->class_names(); }
  std::vector<std::string> column_names() const override { return column_names_of(*base_); }
  std::int64_t size() const override { return size_; }
  void advise(Access access) const override { stoker::advise(*base_, access); }
  bool is_cheap() const override { return stoker::is_cheap(*base_); }

  std::string describe() const override {
    return formatted("{}{}{}", whole_ ? "" : formatted("rows [{}, {}) of ", first_, first_ + size_),
                     name_, base_->describe());
  }

  void locate(std::span<const std::int64_t> rows, Columns scratch,
              Addresses addresses) const override {
    std::array<std::int64_t, kMaxLocatedRows> storage;
    const std::span mapped(storage.data(), rows.size());
    std::ranges::copy(rows, mapped.begin());
    to_base(mapped);
    stoker::locate(*base_, mapped, scratch, addresses);
  }

 private:
  void to_base(std::span<std::int64_t> rows) const {
    for (std::int64_t& row : rows) row += first_;
    (*map_)(rows);
  }

  std::shared_ptr<const Source> base_;
  std::int64_t first_ = 0;
  std::int64_t size_;
  bool whole_ = true;
  std::shared_ptr<const RowMap> map_;
  std::string name_;
};

}  // namespace

Dataset map_rows(const Dataset& data, std::int64_t size, RowMap map, const std::string& name) {
  return std::make_shared<RowView>(DatasetAccess::indexed(data), size, std::move(map),
                                   name + " of ");
}

Dataset Dataset::slice(std::int64_t begin, std::int64_t end) const {
  if (begin < 0 || begin > end || end > size()) {
    throw OptionError(formatted("slice: rows [{}, {}) do not lie within the {} rows of {}.", begin,
                                end, size(), title_of(*this)));
  }
  return RowView::of(*this).slice(begin, end);
}

Dataset Dataset::subset(std::vector<std::int64_t> rows) const {
  const std::int64_t available = size();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] < 0 || rows[i] >= available) {
      throw OptionError(formatted("subset: entry {} is row {}, but {} has rows [0, {}).", i,
                                  rows[i], title_of(*this), available));
    }
  }
  return RowView::of(*this).subset(std::move(rows));
}

}  // namespace stoker
