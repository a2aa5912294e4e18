#include "loader/assembler.hpp"

#include "loader/double_buffer.hpp"

namespace stoker {

std::size_t Assembler::bytes_for(const std::vector<FieldTransform>& transforms) {
  std::size_t bytes = 0;
  for (const FieldTransform& field : transforms) {
    bytes += round_up(field.table().size(), kColumnAlignment);
  }
  return bytes;
}

Assembler::Assembler(Backend& backend, std::vector<FieldTransform> transforms)
    : transforms_(std::move(transforms)) {
  const std::size_t bytes = bytes_for(transforms_);
  if (bytes > 0) tables_ = backend.allocate(MemoryKind::device, bytes);
  std::vector<std::byte> tables;
  for (const FieldTransform& transform : transforms_) {
    delivered_.push_back(transform.delivered());
    recipes_.push_back(transform.recipe(tables_.get() + tables.size()));
    tables.insert(tables.end(), transform.table().begin(), transform.table().end());
    tables.resize(round_up(tables.size(), kColumnAlignment));
  }
  upload(backend, tables_.get(), tables);
}

std::vector<FieldJob> Assembler::jobs(const SlotLayout& layout, std::byte* slot,
                                      const ColumnSet& resident, const ColumnSet& staged) const {
  std::vector<FieldJob> jobs(recipes_.size());
  for (std::size_t field = 0; field < jobs.size(); ++field) {
    const std::size_t stored = transforms_[field].stored_field();
    jobs[field] = {recipes_[field], resident.at(stored, 0), staged.at(stored, 0),
                   slot + layout.output_offsets[field], layout.batch_strides[field]};
  }
  return jobs;
}

}  // namespace stoker
