#include "loader/assembler.hpp"

#include <algorithm>

#include "dataset/view.hpp"
#include "loader/double_buffer.hpp"

namespace stoker {
namespace {

class CheckedView final : public View {
 public:
  CheckedView(const SourcePtr& base, const std::vector<FieldTransform>& transforms)
      : View(base, base->schema(), base->size(), 0), transforms_(transforms) {}

  std::size_t read(Reader& base, RowNumbers rows, RowRefs out) const override {
    const std::size_t count = base.read(rows, out);
    for (std::size_t field = 0; field < transforms_.size(); ++field) {
      for (std::size_t i = 0; i < count && transforms_[field].checks_values(); ++i) {
        out.attempt(i, [&] { transforms_[field].check_value(out[field].bytes[i], rows[i]); });
      }
    }
    return count;
  }

 private:
  const std::vector<FieldTransform>& transforms_;
};

}  // namespace

Assembler::Assembler(Backend& backend, std::vector<FieldTransform> transforms)
    : transforms_(std::move(transforms)) {
  const std::size_t bytes = table_bytes(transforms_);
  if (bytes > 0) tables_ = backend.allocate(MemoryKind::device, bytes);
  std::vector<std::byte> tables;
  for (const FieldTransform& transform : transforms_) {
    delivered_.push_back(transform.delivered());
    recipes_.push_back(transform.recipe(tables_.get() + tables.size()));
    tables.insert(tables.end(), transform.table().begin(), transform.table().end());
    tables.resize(round_up(tables.size(), kColumnAlignment));
  }
  if (bytes == 0) return;
  DoubleBuffer buffer(backend, bytes);
  std::byte* const staged = buffer.next();
  std::ranges::copy(tables, staged);
  buffer.send(tables_.get(), staged, bytes);
  buffer.finish();
}

std::vector<FieldJob> Assembler::jobs(const SlotLayout& layout, std::byte* slot,
                                      const ColumnSet& resident, const ColumnSet& staged) const {
  std::vector<FieldJob> jobs(recipes_.size());
  for (std::size_t field = 0; field < jobs.size(); ++field) {
    jobs[field] = {recipes_[field], resident.at(field, 0), staged.at(field, 0),
                   slot + layout.output_offsets[field], layout.batch_strides[field]};
  }
  return jobs;
}

SourcePtr Assembler::checked(const Dataset& data) const {
  return std::make_shared<CheckedView>(source_of(data), transforms_);
}

}  // namespace stoker
