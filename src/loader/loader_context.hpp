#pragma once

#include <atomic>
#include <memory>

#include "loader/assembler.hpp"
#include "loader/double_buffer.hpp"
#include "loader/fork_guard.hpp"
#include "loader/resident_store.hpp"
#include "loader/side_streams.hpp"
#include "order/draw_tables.hpp"
#include "stoker/reports.hpp"

namespace stoker {

/// What a ring holds now. Threading: any thread.
struct RingBytes {
  std::atomic<std::size_t> device = 0;
  std::atomic<std::size_t> pinned = 0;
  std::atomic<std::size_t> limited = 0;  ///< As SlotLayout::limited_bytes.
};

/// What all of a loader's slots share. They change only `ring_bytes`. It does not hold the data
/// set, which batches may outlive.
struct LoaderContext {
  /// Throws OutOfMemory.
  LoaderContext(std::shared_ptr<Backend> hardware, const Requirements& needs, MemoryPlan plan)
      : backend(std::move(hardware)),
        stream(backend->accept(needs.options.stream)),
        copy_stream(needs.options.stream.get() != nullptr ? needs.options.stream : stream),
        side_streams(*backend),
        memory_plan(std::move(plan)),
        resident(backend, needs, memory_plan),
        assembler(*backend, needs.transforms),
        draw_tables(needs.source(), needs.options),
        schema(needs.data.schema()),
        group_size(needs.options.group_by_length) {
    if (group_size > 0 || memory_plan.resident_rows > 0) lengths = needs.sequences.lengths;
    if (memory_plan.draw_table_bytes == 0) return;
    draw_tables_on_device = backend->allocate(MemoryKind::device, memory_plan.draw_table_bytes);
    upload(*backend, draw_tables_on_device.get(), draw_tables.bytes());
  }

  [[nodiscard]] Draws draws_on_device() const {
    return draw_tables_on_device ? draw_tables.in_copy(draw_tables_on_device.get())
                                 : draw_tables.on_host();
  }

  /// With slots that take that much.
  [[nodiscard]] Plan plan(std::size_t device_bytes, std::size_t pinned_bytes) const {
    return {.device = backend->device(),
            .placement = memory_plan.all_resident() ? Placement::resident : Placement::streamed,
            .resident_rows = memory_plan.resident_rows,
            .device_bytes = memory_plan.fixed_bytes + device_bytes,
            .pinned_bytes = pinned_bytes,
            .threads = memory_plan.threads,
            .file_access = memory_plan.files.access};
  }

  /// What the limit has room for.
  [[nodiscard]] std::size_t bytes_left() const {
    return memory_plan.limit - std::min(memory_plan.limit, bytes_taken());
  }
  [[nodiscard]] std::size_t bytes_taken() const {
    return memory_plan.fixed_bytes + ring_bytes.limited;
  }

  ForkGuard process;
  std::shared_ptr<Backend> backend;
  StreamView stream;       ///< The caller's, in a form that any thread can order work with.
  StreamView copy_stream;  ///< The caller's as given, so that waiting for it covers `copy_to`.
  SideStreams side_streams;
  MemoryPlan memory_plan;
  ResidentStore resident;
  Assembler assembler;
  DrawTables draw_tables;
  Memory draw_tables_on_device;            ///< If a GPU draws rows itself.
  Schema schema;                           ///< Of the stored rows.
  std::int64_t group_size;                 ///< As LoaderOptions::group_by_length.
  std::shared_ptr<const Lengths> lengths;  ///< Of all rows to group them, or of the resident ones.
  mutable RingBytes ring_bytes;
};

}  // namespace stoker
