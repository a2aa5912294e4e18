#pragma once

#include <array>
#include <functional>

#include "core/elements.hpp"
#include "core/sequences.hpp"
#include "dataset/internals.hpp"

// Passes over the sequences of a source.
namespace stoker {

/// Gets one sequence of a good row while its values are there, and returns what stands for it from
/// then on. It is called from several threads at once.
using OnSequence = std::function<SequenceRef(std::size_t field, std::int64_t row, SequenceRef)>;

/// A source whose readers pass every sequence through `on_sequence`. Those of a row with a fault
/// are empty.
SourcePtr visiting_sequences(const SourcePtr& source, OnSequence on_sequence);

/// The lengths in the first rows of a source with a size.
struct Lengths {
  std::int64_t rows = 0;
  std::vector<std::vector<std::int32_t>> of_field;  ///< Empty for a field that is no sequence.
  Faults faults;                                    ///< Of the bad rows, whose lengths are 0.
};

/// Reads rows in order, as at their positions of epoch 0, until their sequences take more than
/// `most_bytes`. Throws whatever fails and is no bad row.
Lengths measure_lengths(const SourcePtr& source, int threads, const Progress& progress,
                        std::size_t most_bytes = SIZE_MAX);

/// The failure of a row that was `measured` and has now been `found` to have another length.
Fault changed_length(const RowSource& source, std::int64_t row, std::int64_t found,
                     std::int64_t measured);

/// A view's own read, in the midst of another, of a source whose fields are all sequences. What
/// it makes is gone with it, so it must be the latest user of the context's scratch.
class SequenceRead {
 public:
  SequenceRead(const RowSource& source, Reader& reader, RowNumbers rows,
               const ReadContext& context);

  /// The first, or null.
  [[nodiscard]] const Fault* fault() const {
    return faults_.empty() ? nullptr : &faults_.begin()->second;
  }
  [[nodiscard]] SequenceRef at(std::size_t field, std::size_t i) const {
    return load<SequenceRef>(fields_[field].bytes[i]);
  }

 private:
  Scratch::Frame scratch_;
  Arena::Mark mark_;
  std::array<FieldRefs, kMaxFields> fields_;
  Faults faults_;
};

}  // namespace stoker
