#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "stoker/batch.hpp"
#include "stoker/dataset.hpp"
#include "stoker/export.hpp"
#include "stoker/loader.hpp"

namespace stoker {

/// A loader that lives inside a CUDA graph. The data is resident, the batch is at fixed addresses,
/// and the position is on the GPU, so every replay of one captured `enqueue` makes the next batch,
/// from epoch to epoch. Batches and states are those of a Loader with the same options.
///
/// Streams: the options' `stream` is the one that graphs are launched on, never one that only
///   captures them. `position` and the like wait for it, and Tensor::copy_to queues its copy there,
///   so a copy is part of a graph only if that stream is capturing. A graph captured on any other
///   stream also gets an event node, by which the loader follows it wherever it is launched.
/// Ownership: must outlive every launch of its graphs, and the work that reads its tensors.
/// Threading: one caller at a time.
class STOKER_API GraphLoader {
 public:
  /// Makes every row resident. `depth` has no use here.
  /// Errors: those of Loader; what reading any row throws, since a replay could not report it,
  ///   unless bad rows are replaced, within `max_bad_rows`, and would be at most half of the draws;
  ///   OptionError for the CPU, a sequential source, `augment`, Placement::streamed, or if a batch
  ///   would be short. Set `last_batch` to `drop` or `pad` unless the steps divide the data.
  ///   Nothing marks the padding, so evaluate with a Loader.
  GraphLoader(const Dataset& data, const LoaderOptions& options);

  /// Waits for the batches that are queued.
  ~GraphLoader();

  /// Moving keeps the addresses. A moved-from loader may only be assigned to or destroyed.
  GraphLoader(GraphLoader&&) noexcept;
  GraphLoader& operator=(GraphLoader&&) noexcept;

  /// Queues the kernel that overwrites the tensors with the next batch, or captures it if `stream`
  /// is capturing. Work on the batch before must come earlier in the order of `stream`.
  /// Errors: DeviceError; OptionError for a stream of another GPU.
  void enqueue(StreamView stream);

  /// The same Tensor for the loader's life. Its values are undefined until a batch has been made.
  /// Throws OptionError if there is no such field.
  [[nodiscard]] const Tensor& operator[](std::string_view field) const&;
  void operator[](std::string_view field) const&& = delete;

  /// As Loader's.
  [[nodiscard]] std::int64_t steps_per_epoch() const;
  /// As Loader's.
  [[nodiscard]] Plan plan() const;
  /// All that the data has, whether or not a batch has met them yet.
  [[nodiscard]] std::vector<RowError> bad_rows() const;

  /// @name Position and state
  /// These are as Loader's, but first wait for every batch that has been queued. Graphs stay valid.
  /// Errors: also DeviceError; OptionError during a capture of the options' `stream`, and for a
  ///   position from which the epoch would end in a short batch.
  /// @{
  [[nodiscard]] Position position() const;
  void seek(Position position);
  [[nodiscard]] std::string save_state() const;
  void load_state(std::string_view state);
  /// @}

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace stoker
