#include "core/row_view.hpp"

#include <algorithm>
#include <array>

#include "core/dataset_access.hpp"
#include "core/locating_source.hpp"
#include "core/text.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

class RowView final : public LocatingSource {
 public:
  RowView(std::shared_ptr<const Source> base, std::int64_t size, RowMap map, std::string name)
      : base_(std::move(base)), size_(size), map_(std::move(map)), name_(std::move(name)) {}

  const Schema& schema() const override { return base_->schema(); }
  std::vector<std::string> class_names() const override { return base_->class_names(); }
  std::string describe() const override { return str(name_, " of ", base_->describe()); }
  std::int64_t size() const override { return size_; }
  void advise(Access access) const override { stoker::advise(*base_, access); }
  bool is_cheap() const override { return stoker::is_cheap(*base_); }

  void locate(std::span<const std::int64_t> rows, Columns scratch,
              Addresses addresses) const override {
    std::array<std::int64_t, kMaxLocatedRows> storage;
    const std::span mapped(storage.data(), rows.size());
    std::ranges::copy(rows, mapped.begin());
    map_(mapped);
    stoker::locate(*base_, mapped, scratch, addresses);
  }

 private:
  std::shared_ptr<const Source> base_;
  std::int64_t size_;
  RowMap map_;
  std::string name_;
};

}  // namespace

Dataset map_rows(const Dataset& data, std::int64_t size, RowMap map, std::string name) {
  return std::make_shared<RowView>(DatasetAccess::indexed(data), size, std::move(map),
                                   std::move(name));
}

Dataset Dataset::slice(std::int64_t begin, std::int64_t end) const {
  const std::string range = str("rows [", begin, ", ", end, ")");
  if (begin < 0 || begin > end || end > size()) {
    throw OptionError(str("slice: ", range, " do not lie within the ", size(), " rows of ",
                          title_of(*this), "."));
  }
  const auto shift = [begin](std::span<std::int64_t> rows) {
    for (std::int64_t& row : rows) row += begin;
  };
  return map_rows(*this, end - begin, shift, range);
}

Dataset Dataset::subset(std::vector<std::int64_t> rows) const {
  const std::int64_t available = size();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] < 0 || rows[i] >= available) {
      throw OptionError(str("subset: entry ", i, " is row ", rows[i], ", but ", title_of(*this),
                            " has rows [0, ", available, ")."));
    }
  }
  const std::int64_t count = std::ssize(rows);
  auto look_up = [chosen = std::move(rows)](std::span<std::int64_t> wanted) {
    for (std::int64_t& row : wanted) row = chosen[row];
  };
  return map_rows(*this, count, std::move(look_up), "a subset");
}

}  // namespace stoker
