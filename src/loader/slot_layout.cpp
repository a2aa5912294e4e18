#include "loader/slot_layout.hpp"

#include <algorithm>
#include <numeric>

#include "core/columns.hpp"
#include "core/huge_pages.hpp"
#include "loader/requirements.hpp"
#include "loader/sequence_room.hpp"
#include "transform/padder.hpp"

namespace stoker {
namespace {

void add_staging(SlotLayout& slot, const Requirements& needs, std::int64_t resident_rows) {
  slot.pinned = !needs.on_host;
  slot.copied = !needs.shares_host_memory;
  slot.has_places = resident_rows > 0;
  for (const Field& field : needs.data.schema()) slot.staged_row_bytes.push_back(held_bytes(field));
  slot.staging_order.resize(slot.staged_row_bytes.size());
  std::iota(slot.staging_order.begin(), slot.staging_order.end(), 0);
  std::ranges::sort(slot.staging_order, {}, [&](std::size_t field) {
    return std::pair(slot.staged_row_bytes[field], field);
  });

  for (std::size_t field = 0; field < needs.transforms.size(); ++field) {
    const Padder* const padder = needs.transforms[field].padder();
    if (padder != nullptr) slot.padded.push_back({field, padder->end_to_end});
  }
  const SequenceRoom room = room_for_sequences(needs, plans_for_longest(needs, resident_rows));
  const bool stages = resident_rows < needs.rows() || needs.options.on_bad_row == OnBadRow::replace;
  slot.step_value_bytes = stages ? room.values : 0;
  slot.step_varying_bytes = room.varying;
}

}  // namespace

SlotLayout lay_out_slot(const Requirements& needs, std::int64_t steps, std::int64_t resident_rows) {
  SlotLayout slot;
  slot.batch_rows = needs.batch_rows();
  for (const FieldTransform& field : needs.transforms) {
    slot.batch_strides.push_back(
        round_up(field.batch_bytes(slot.batch_rows), needs.on_host ? 64 : kColumnAlignment));
  }
  if (resident_rows < needs.rows() || needs.host_lays_out()) {
    add_staging(slot, needs, resident_rows);
  }
  slot = slot.with_steps(steps);
  if (needs.for_graph) slot.extra_bytes = sizeof(StepCounter);
  return slot;
}

SlotLayout SlotLayout::with_steps(std::int64_t count) const {
  SlotLayout slot = *this;
  slot.steps = static_cast<std::int32_t>(count);
  slot.rows = count * batch_rows;
  slot.output_bytes = slot.extra_bytes = 0;
  slot.output_offsets.clear();
  for (const std::size_t stride : batch_strides) {
    slot.output_offsets.push_back(slot.output_bytes);
    slot.output_bytes += round_up(stride * count, kColumnAlignment);
  }
  slot.staging_bytes =
      has_places ? round_up(slot.rows * sizeof(std::int32_t), kColumnAlignment) : 0;
  for (Padded& each : slot.padded) {
    each.shapes_offset = slot.staging_bytes;
    each.starts_offset = each.shapes_offset + count * sizeof(BatchShape);
    slot.staging_bytes =
        round_up(each.starts_offset + (each.end_to_end ? slot.rows * sizeof(std::int32_t) : 0),
                 kColumnAlignment);
  }
  slot.head_bytes = slot.staging_bytes;
  slot.staging_offsets.resize(staging_order.size());
  for (const std::size_t field : staging_order) {
    slot.staging_offsets[field] = slot.staging_bytes;
    slot.staging_bytes += round_up(slot.rows * staged_row_bytes[field], kColumnAlignment);
  }
  return slot;
}

void SlotLayout::pad_to_huge_pages() {
  if (output_bytes >= kHugePage / 8) {
    extra_bytes = round_up(block_bytes(), kHugePage) - block_bytes();
  }
  if (steps * step_varying_bytes >= kHugePage / 16) {
    step_varying_bytes = std::max(step_varying_bytes, kHugePage / steps + 1);
  }
}

}  // namespace stoker
