#include "loader/workshop.hpp"

namespace stoker {

Workshop::Workshop(std::shared_ptr<Backend> hardware, StreamView callers_stream, Schema stored,
                   std::vector<FieldTransform> compiled, Blueprint plan)
    : backend(std::move(hardware)),
      stream(backend->accept(callers_stream)),
      copy_stream(callers_stream.get() != nullptr ? callers_stream : stream),
      side_readers(*backend),
      schema(std::move(stored)),
      transforms(std::move(compiled)),
      blueprint(std::move(plan)) {
  if (blueprint.fixed_bytes > 0) {
    memory = backend->allocate(MemoryKind::device, blueprint.fixed_bytes);
  }
  std::byte* next = memory.get();
  for (const FieldTransform& transform : transforms) {
    if (transform.checks_values()) checked_fields.push_back(recipes.size());
    recipes.push_back(transform.recipe(next));
    next += round_up(transform.table().size(), kColumnAlignment);
  }
  resident = columns_in(next, schema, blueprint.resident_rows);
}

void Workshop::check_values(std::span<const std::int64_t> rows, const ColumnSet& columns) const {
  if (checked_fields.empty()) return;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    check_values(rows[i], [&](std::size_t field) { return columns.at(field, i); });
  }
}

std::vector<FieldJob> Workshop::field_jobs(std::byte* slot, const ColumnSet& staged) const {
  std::vector<FieldJob> jobs;
  jobs.reserve(recipes.size());
  for (std::size_t field = 0; field < recipes.size(); ++field) {
    jobs.push_back({.recipe = recipes[field],
                    .resident = resident.at(field, 0),
                    .staged = staged.at(field, 0),
                    .out = slot + blueprint.slot.output_offsets[field],
                    .batch_stride = blueprint.slot.batch_strides[field]});
  }
  return jobs;
}

Plan Workshop::plan(std::size_t slots) const {
  return {.device = backend->device(),
          .placement = blueprint.all_resident() ? Placement::resident : Placement::streamed,
          .resident_rows = blueprint.resident_rows,
          .device_bytes = blueprint.fixed_bytes + slots * blueprint.slot.device_bytes(),
          .pinned_bytes = slots * blueprint.slot.pinned_bytes(),
          .threads = blueprint.threads};
}

void drain(Backend& backend, StreamView stream, Event* spare) noexcept {
  // Memory is freed next, so one failed call is not reason enough to stop waiting.
  for (int attempt = 0; attempt < 2; ++attempt) {
    try {
      backend.record(spare, stream);
      backend.wait_on_host(spare);
      return;
    } catch (const std::exception&) {
      continue;
    }
  }
}

}  // namespace stoker
