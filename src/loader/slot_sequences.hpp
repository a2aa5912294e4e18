#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "loader/growing_memory.hpp"

namespace stoker {

/// The part of a slot that deals with sequences. Fillers tell it the length of every item of the
/// run, and it then works out the shape of each batch and finds it room.
/// Threading: several threads may deal with different items, or different steps, at once.
class SlotSequences {
 public:
  /// `staging` and `device_staging` are the slot's staging area, for the host and for the device.
  /// It sets the `shapes` of `jobs`. All must outlive it. `await_readers` is as GrowingMemory's.
  /// Throws OutOfMemory.
  SlotSequences(const LoaderContext& context, const SlotLayout& layout, std::byte* staging,
                const std::byte* device_staging, std::span<FieldJob> jobs,
                const std::function<void()>& await_readers);

  void begin();

  /// Of `rows`, from the item `first` on, those that are resident.
  void note_resident(std::int64_t first, RowNumbers rows);

  /// Takes `count` staged rows, which are the items from `first` on, or else at `offsets` from it.
  /// With `keep`, their values are copied to where the device reads them. Without, they must stay
  /// where they are until their step is finished. Errors: DeviceError.
  void note_staged(const ColumnSet& rows, std::size_t count, std::int64_t first,
                   const std::uint8_t* offsets, bool keep);

  /// Once all items of `step` are noted. On the CPU it also pads the rows, unless they are
  /// resident. If it throws, or is not called, the back end leaves that batch out.
  void finish(const Run& run, std::int32_t step);
  [[nodiscard]] bool is_finished(std::int32_t step) const { return finished_[step] != 0; }

  /// Readies the run's shapes for the back end.
  void seal(const Run& run);
  void send_values(StreamView stream) const { values_.send(stream); }

  /// Of a finished step, for the `number`th of SlotLayout::padded.
  [[nodiscard]] BatchShape shape_of(std::size_t number, std::int32_t step) const {
    return outputs_[number].batches[step];
  }

 private:
  struct Stored {
    std::size_t field;
    std::size_t item_bytes;
    std::int64_t most_items;
  };
  struct Output {
    const FieldJob* job;
    const FieldTransform* transform;
    BatchShape* batches;  // as the host writes them
    std::int32_t* starts;
    RunShapes on_device;
  };

  [[nodiscard]] std::span<const std::int32_t> lengths_in(const Output& output, const Run& run,
                                                         std::int32_t step) const;
  [[nodiscard]] BatchShape lay_out(const Output& output, const Run& run, std::int32_t step);

  const LoaderContext& context_;
  GrowingMemory values_;
  GrowingMemory batches_;
  std::vector<Stored> stored_;
  std::vector<Output> outputs_;
  std::vector<std::vector<std::int32_t>> lengths_;  // by stored field and item
  std::vector<std::uint8_t> finished_;              // by step
};

}  // namespace stoker
