#include "loader/slot_layout.hpp"

#include "core/columns.hpp"
#include "transform/padder.hpp"

namespace stoker {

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

}  // namespace stoker
