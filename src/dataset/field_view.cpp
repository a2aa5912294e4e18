#include "dataset/field_view.hpp"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <numeric>

#include "core/column_naming.hpp"
#include "core/convert.hpp"
#include "core/locating_source.hpp"
#include "core/text.hpp"
#include "dataset/dataset_access.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

// Some fields of a data set, under other names, shapes or dtypes.
template <class Kind>
class FieldView : public Kind, public ColumnNaming {
 public:
  FieldView(Dataset base, Schema schema, std::vector<std::size_t> origins)
      : base_(std::move(base)), schema_(std::move(schema)), origins_(std::move(origins)) {}

  const Schema& schema() const override { return schema_; }
  std::string describe() const override { return DatasetAccess::info(base_).describe(); }

  std::vector<std::string> class_names() const override {
    return find_field(schema_, "label") ? base_.class_names() : std::vector<std::string>();
  }

  std::vector<std::string> column_names() const override {
    if (origins_.size() < base_.schema().size() || !std::ranges::is_sorted(origins_)) return {};
    return column_names_of(DatasetAccess::info(base_));
  }

 protected:
  [[nodiscard]] bool converts(std::size_t field) const {
    return schema_[field].dtype != base_.schema()[origins_[field]].dtype;
  }

  /// Columns for the base to read into: those of `out` where the bytes stay the same.
  [[nodiscard]] ColumnSet base_columns(Columns out, std::size_t rows,
                                       std::pmr::memory_resource& spare) const {
    ColumnSet columns(rows);
    for (const Field& stored : base_.schema()) {
      const std::size_t field = std::ranges::find(origins_, columns.fields()) - origins_.begin();
      const bool shared = field < origins_.size() && !converts(field);
      columns.add(shared ? out[field].data()
                         : static_cast<std::byte*>(spare.allocate(rows * size_of(stored))),
                  size_of(stored));
    }
    return columns;
  }

  void convert(std::size_t field, std::int64_t row, const std::byte* in, std::byte* out) const {
    const DType from = base_.schema()[origins_[field]].dtype;
    const DType to = schema_[field].dtype;
    const std::size_t count = elements_of(schema_[field]);
    const std::size_t done = convert_elements(in, from, out, to, count, Fidelity::rounded);
    if (done == count) return;
    std::string value;
    append_element(value, in + done * size_of(from), from);
    throw DataError(formatted(
        "{}, sample {}: {} has the value {}, which {} cannot hold. Choose another {}.",
        title_of(base_), row, in_quotes(schema_[field].name), value, to, Option("dtype")));
  }

  Dataset base_;
  Schema schema_;
  std::vector<std::size_t> origins_;
};

// Enough for labels, so that reading them allocates nothing.
using SpareBytes = std::array<std::byte, 4096>;

class IndexedFieldView final : public FieldView<LocatingSource> {
 public:
  using FieldView::FieldView;

  std::int64_t size() const override { return base_.size(); }

  void advise(Access access) const override {
    stoker::advise(*DatasetAccess::indexed(base_), access);
  }
  bool is_cheap() const override {
    constexpr std::int64_t kFewElements = 16;
    for (std::size_t field = 0; field < schema_.size(); ++field) {
      if (converts(field) && elements_of(schema_[field]) > kFewElements) return false;
    }
    return stoker::is_cheap(*DatasetAccess::indexed(base_));
  }

  void locate(std::span<const std::int64_t> rows, Columns scratch,
              Addresses addresses) const override {
    SpareBytes stack;
    std::pmr::monotonic_buffer_resource spare(stack.data(), stack.size());
    const ColumnSet stored = base_columns(scratch, rows.size(), spare);
    std::array<const std::byte*, kMaxFields * kMaxLocatedRows> table;
    const Addresses found(table.data());
    stoker::locate(*DatasetAccess::indexed(base_), rows, stored, found);

    const ColumnSet out(scratch, rows.size());
    for (std::size_t field = 0; field < schema_.size(); ++field) {
      const std::byte* const* from = found.of(origins_[field]);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        if (converts(field)) convert(field, rows[i], from[i], out.at(field, i));
        addresses.of(field)[i] = converts(field) ? out.at(field, i) : from[i];
      }
    }
  }
};

class SequentialFieldView final : public FieldView<SequentialSource> {
 public:
  using FieldView::FieldView;

  std::unique_ptr<Reader> open() const override { return std::make_unique<Pass>(*this); }

 private:
  class Pass final : public Reader {
   public:
    explicit Pass(const SequentialFieldView& view) : view_(view), base_(open_reader(view.base_)) {}

    bool read(Columns out) override {
      SpareBytes stack;
      std::pmr::monotonic_buffer_resource spare(stack.data(), stack.size());
      const ColumnSet stored = view_.base_columns(out, 1, spare);
      const std::int64_t row = next_row_++;
      if (!base_->read(stored)) return false;
      for (std::size_t field = 0; field < out.size(); ++field) {
        if (!view_.converts(field)) continue;
        view_.convert(field, row, stored.at(view_.origins_[field], 0), out[field].data());
      }
      return true;
    }

   private:
    const SequentialFieldView& view_;
    std::unique_ptr<Reader> base_;
    std::int64_t next_row_ = 0;
  };
};

Dataset view_fields(const Dataset& data, Schema schema, std::vector<std::size_t> origins) {
  if (schema == data.schema()) return data;
  if (data.has_size()) {
    return std::make_shared<IndexedFieldView>(data, std::move(schema), std::move(origins));
  }
  return std::make_shared<SequentialFieldView>(data, std::move(schema), std::move(origins));
}

Dataset with_field(const Dataset& data, std::size_t index, Field field) {
  Schema schema = data.schema();
  schema[index] = std::move(field);
  std::vector<std::size_t> origins(schema.size());
  std::iota(origins.begin(), origins.end(), 0);
  return view_fields(data, std::move(schema), std::move(origins));
}

}  // namespace

Dataset as_labels(const Dataset& data) {
  const Field& stored = data.schema()[0];
  return with_field(data, 0,
                    {"label", is_integer(stored.dtype) ? DType::i64 : stored.dtype,
                     elements_of(stored) == 1 ? Shape{} : stored.shape});
}

Dataset Dataset::select(const std::vector<std::string>& fields) const {
  Schema chosen;
  std::vector<std::size_t> origins;
  for (const std::string& name : fields) {
    origins.push_back(require_field(schema(), name, "select"));
    chosen.push_back(schema()[origins.back()]);
  }
  return view_fields(*this, std::move(chosen), std::move(origins));
}

Dataset Dataset::reshape(const Shape& shape) const {
  const std::size_t index = require_field(schema(), "data", "reshape");
  return with_field(*this, index, reshaped(schema()[index], shape));
}

Dataset Dataset::cast(DType dtype) const {
  const std::size_t index = require_field(schema(), "data", "cast");
  return with_field(*this, index, {"data", dtype, schema()[index].shape});
}

}  // namespace stoker
