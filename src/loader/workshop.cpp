#include "loader/workshop.hpp"

namespace stoker {

Workshop::Workshop(std::shared_ptr<Backend> hardware, StreamView callers_stream, Schema stored,
                   std::vector<FieldTransform> compiled, Blueprint plan)
    : backend(std::move(hardware)),
      stream(backend->accept(callers_stream)),
      copy_stream(callers_stream.get() != nullptr ? callers_stream : stream),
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
