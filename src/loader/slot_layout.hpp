#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace stoker {

struct Requirements;

/// Where things lie in a ring slot. Its device memory has the delivered fields, and then the
/// staging area unless that is read in place from pinned memory.
struct SlotLayout {
  std::int64_t batch_rows = 0;
  std::int32_t steps = 0;                   ///< The most batches in a run.
  std::int64_t rows = 0;                    ///< The most rows in a run.
  std::vector<std::size_t> output_offsets;  ///< For each field.
  std::vector<std::size_t> batch_strides;   ///< For each field.
  std::size_t output_bytes = 0;

  /// The staging area starts with the places of resident data, if the host has a say in
  /// them, and then the shapes of sequences. The columns follow, the widest last, so that one copy
  /// can take all that is filled and little else.
  std::vector<std::size_t> staging_order;     ///< Of the fields.
  std::vector<std::size_t> staged_row_bytes;  ///< For each field.
  bool has_places = false;
  std::vector<std::size_t> staging_offsets;  ///< For each field.
  std::size_t staging_bytes = 0;             ///< 0 if the host has nothing to do for a run.
  bool pinned = false;                       ///< Rows are staged in pinned memory,
  bool copied = false;                       ///< and travel from there to a twin on the device.

  /// A field that delivers a sequence.
  struct Padded {
    std::size_t field;
    bool end_to_end;
    std::size_t shapes_offset = 0;  ///< In the staging area, of its BatchShapes,
    std::size_t starts_offset = 0;  ///< and of RunShapes::starts.
  };
  std::vector<Padded> padded;  ///< None without a staging area.
  std::size_t head_bytes = 0;  ///< Of the staging area, before its columns.

  // What a slot starts with for each step, in blocks of their own that can grow.
  std::size_t step_value_bytes = 0;    ///< Staged values of sequences.
  std::size_t step_varying_bytes = 0;  ///< Batches whose size depends on their rows.

  std::size_t extra_bytes = 0;  ///< At the end: padding, or a StepCounter.

  /// The same for runs of up to `count` steps, without padding.
  [[nodiscard]] SlotLayout with_steps(std::int64_t count) const;
  /// For the CPU: in scattered small pages, a batch that would fit the cache evicts parts of
  /// itself.
  void pad_to_huge_pages();

  /// The device memory that is of one size for the slot's life.
  [[nodiscard]] std::size_t block_bytes() const {
    return output_bytes + (is_read_in_place() ? 0 : staging_bytes) + extra_bytes;
  }

  [[nodiscard]] std::size_t pinned_bytes() const {
    return pinned ? staging_bytes + steps * step_value_bytes : 0;
  }
  [[nodiscard]] std::size_t device_bytes() const {
    return limited_bytes() - (is_read_in_place() ? pinned_bytes() : 0);
  }

  /// What it takes of the device's memory, which may be where pinned memory comes from.
  [[nodiscard]] std::size_t limited_bytes() const {
    return output_bytes + staging_bytes + extra_bytes +
           steps * (step_value_bytes + step_varying_bytes);
  }

  [[nodiscard]] bool is_read_in_place() const { return pinned && !copied; }
};

/// For runs of up to `steps` steps, when so many rows are resident.
SlotLayout lay_out_slot(const Requirements& needs, std::int64_t steps, std::int64_t resident_rows);

}  // namespace stoker
