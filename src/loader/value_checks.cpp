#include "loader/value_checks.hpp"

#include <algorithm>

#include "core/messages.hpp"
#include "dataset/view.hpp"
#include "loader/double_buffer.hpp"

namespace stoker {
namespace {

Fault refusal(const RowSource& source, std::int64_t row, const std::string& objection) {
  return Fault::bad_row(data_error("{}: {}", source.origin(row), objection));
}

class CheckedView final : public PlainView {
 public:
  CheckedView(const SourcePtr& base, const std::vector<FieldTransform>& transforms)
      : PlainView(base, base->schema(), base->size(), 0), transforms_(transforms) {}

  std::size_t read(Reader& base, RowNumbers rows, RowRefs out) const override {
    const std::size_t count = base.read(rows, out);
    for (const FieldTransform& transform : transforms_) {
      for (std::size_t i = 0; i < count && transform.checks_values(); ++i) {
        if (out.fault(i) != nullptr) continue;
        const std::byte* const value = out[transform.stored_field()].bytes[i];
        if (const auto objection = transform.objection_to_value(value)) {
          out.fail(i, refusal(*this, rows[i], *objection));
        }
      }
    }
    return count;
  }

 private:
  const std::vector<FieldTransform>& transforms_;
};

}  // namespace

SourcePtr with_value_checks(const SourcePtr& source,
                            const std::vector<FieldTransform>& transforms) {
  if (std::ranges::none_of(transforms, &FieldTransform::checks_values)) return source;
  return std::make_shared<CheckedView>(source, transforms);
}

void check_resident_values(Backend& backend, const RowSource& source, const ColumnSet& resident,
                           std::int64_t count, const std::vector<FieldTransform>& transforms,
                           const std::function<void(std::int64_t row, const Fault&)>& found) {
  const std::int64_t load = std::min<std::int64_t>(count, 1 << 20);
  for (const FieldTransform& transform : transforms) {
    if (!transform.checks_values()) continue;
    const std::size_t field = transform.stored_field();
    const std::size_t row_bytes = resident.row_bytes(field);
    DoubleBuffer buffer(backend, load * row_bytes);
    for (std::int64_t first = 0; first < count; first += load) {
      const std::int64_t rows = std::min(load, count - first);
      std::byte* const values = buffer.next();
      buffer.send(values, resident.at(field, first), rows * row_bytes);
      buffer.finish();
      for (std::int64_t i = 0; i < rows; ++i) {
        if (const auto objection = transform.objection_to_value(values + i * row_bytes)) {
          found(first + i, refusal(source, first + i, *objection));
        }
      }
    }
  }
}

}  // namespace stoker
