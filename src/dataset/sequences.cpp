#include "dataset/sequences.hpp"

#include <algorithm>

#include "core/messages.hpp"
#include "core/parallel_pass.hpp"
#include "dataset/view.hpp"

namespace stoker {
namespace {

class VisitingSequences final : public PlainView {
 public:
  VisitingSequences(const SourcePtr& base, OnSequence on_sequence)
      : PlainView(base, base->schema(), base->size(), 0), on_sequence_(std::move(on_sequence)) {}

  std::size_t read(Reader& base, RowNumbers rows, RowRefs out) const override {
    const std::size_t count = base.read(rows, out);
    for (std::size_t field = 0; field < schema_.size(); ++field) {
      if (!is_sequence(schema_[field])) continue;
      const FieldRefs refs = out[field];
      for (std::size_t i = 0; i < count; ++i) {
        const SequenceRef ref = out.fault(i) == nullptr
                                    ? on_sequence_(field, rows[i], load<SequenceRef>(refs.bytes[i]))
                                    : SequenceRef();
        store(refs.claim(i), ref);
      }
    }
    return count;
  }

 private:
  OnSequence on_sequence_;
};

}  // namespace

SourcePtr visiting_sequences(const SourcePtr& source, OnSequence on_sequence) {
  if (!has_sequences(source->schema())) return source;
  return std::make_shared<VisitingSequences>(source, std::move(on_sequence));
}

Lengths measure_lengths(const SourcePtr& source, int threads, const Progress& progress,
                        std::size_t most_bytes) {
  const Schema& schema = source->schema();
  const std::int64_t size = *source->size();
  Lengths lengths{.of_field = std::vector<std::vector<std::int32_t>>(schema.size()), .faults = {}};
  const SourcePtr measured =
      visiting_sequences(source, [&](std::size_t field, std::int64_t row, SequenceRef ref) {
        lengths.of_field[field][row] = static_cast<std::int32_t>(ref.length);
        return ref;
      });
  // Where rows lie in memory their values are not touched, so there is nothing to share or fetch.
  const bool cheap = source->storage().cheap;
  ParallelPass pass(*measured, size, cheap ? 1 : threads, !cheap);
  const RowBuffer buffer(schema, pass.most_rows_in_a_load());
  for (std::size_t bytes = 0; lengths.rows < size && bytes <= most_bytes;) {
    const std::int64_t first = lengths.rows;
    lengths.rows = std::min(size, first + pass.most_rows_in_a_load());
    for (std::size_t field = 0; field < schema.size(); ++field) {
      if (is_sequence(schema[field])) lengths.of_field[field].resize(lengths.rows);
    }
    pass.read({first, lengths.rows - first}, buffer.columns(), [&](Faults& faults) {
      raise_failures(faults);
      lengths.faults.merge(faults);
    });
    for (std::size_t field = 0; field < schema.size(); ++field) {
      const std::vector<std::int32_t>& own = lengths.of_field[field];
      const std::size_t each = item_bytes(schema[field]);
      for (std::size_t row = first; row < own.size(); ++row) bytes += own[row] * each;
    }
    if (progress) progress(lengths.rows, size);
  }
  return lengths;
}

Fault changed_length(const RowSource& source, std::int64_t row, std::int64_t found,
                     std::int64_t measured) {
  return Fault::failure(std::make_exception_ptr(option_error(
      "{}: its length was {} and is now {}. A row must be the same each time; what is random "
      "belongs in augment.",
      source.origin(row), measured, found)));
}

SequenceRead::SequenceRead(const RowSource& source, Reader& reader, RowNumbers rows,
                           const ReadContext& context)
    : scratch_(context.scratch), mark_(context.scratch.arena()) {
  const Schema& schema = source.schema();
  for (std::size_t field = 0; field < schema.size(); ++field) {
    fields_[field] = refs_in(scratch_, schema[field], rows.size());
  }
  reader.read(rows, {{fields_.data(), schema.size()}, faults_, context});
}

}  // namespace stoker
