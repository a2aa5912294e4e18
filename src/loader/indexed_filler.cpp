#include <algorithm>
#include <array>

#include "backends/cpu/assemble.hpp"
#include "backends/cpu/uncached_gather.hpp"
#include "core/gather.hpp"
#include "loader/option_checks.hpp"
#include "loader/slot_filler.hpp"
#include "loader/stand_ins.hpp"

namespace stoker {
namespace {

std::unique_ptr<LengthGroups> groups_for(const LoaderContext& context) {
  if (context.group_size == 0) return nullptr;
  return std::make_unique<LengthGroups>(
      context.lengths->of_field[*field_to_group_by(context.schema)], context.group_size);
}

class IndexedFiller final : public SlotFiller {
 public:
  IndexedFiller(const Dataset& data, const LoaderContext& context, const LoaderOptions& options)
      : SlotFiller(data, context, options),
        memory_plan_(context.memory_plan),
        groups_(groups_for(context)),
        stand_ins_(*source_, options, context.resident.faults(), groups_.get()),
        scratch_(memory_plan_.fillers()),
        reader_(source_->open({})),
        // As far as the ring reaches, so that no worker gets to rows that are yet to be asked for.
        ahead_(*source_, memory_plan_.files, memory_plan_.slot_count * memory_plan_.slot.rows),
        piece_rows_(source_->storage().cheap ? kMaxRowsPerRead : rows_per_decoding(*source_)),
        pads_in_place_(context.backend->is_host() && !memory_plan_.slow_start &&
                       has_sequences(context.schema)) {}

  int parts_of(const Run& run) const override {
    return std::max(1, static_cast<int>(divide_up(run.item_count(), part_rows(run))));
  }

  void fill(Slot& slot, const Part& part) override {
    if (memory_plan_.slot.staging_bytes == 0 && context_.resident.faults().empty()) return;
    const Run& run = slot.run();
    if (run.start == 0 && part.index == 0 && run.epoch > 0) ahead_.survey_again();
    const std::int64_t batch_size = run.steps.batch_size;
    const std::int64_t end = std::min((part.index + 1) * part_rows(run), run.item_count());
    std::int64_t item = part.index * part_rows(run);
    const std::int64_t start = item;
    ahead_.before_reading(item, end - item, part.steps_before * batch_size,
                          [&](std::int64_t first, std::span<std::int64_t> room) {
                            return rows_to_read(run, first, room);
                          });

    FileWatch files;
    scratch_.with_one([&](Scratch& scratch) {
      ReadContext context{files, scratch, stand_ins_.go_on_after(), run.sampler.seed(), run.epoch};
      std::array<std::int64_t, kMaxRowsPerRead> rows;
      while (item < end && !part.discarded) {
        const std::int64_t index = item % batch_size;
        const std::int64_t count = std::min({piece_rows_, end - item, batch_size - index});
        const Piece piece{static_cast<std::int32_t>(item / batch_size), index,
                          std::span(rows).first(count)};
        context.first_position = run.position_of(piece.step, index);
        const std::int64_t step_end = item - index + run.rows_in(piece.step);
        const bool has_whole_step = item - index >= start && step_end <= end;
        const std::exception_ptr error = error_of([&] {
          rows_from(run, context.first_position, piece.rows);
          if (groups_) std::ranges::copy(piece.rows, slot.noted_rows().begin() + item);
          fill_piece(slot, piece, context, has_whole_step);
        });
        if (error) slot.fail(piece.step, index, error);
        item += count;
        if (has_whole_step && item == step_end) slot.finish_sequences(piece.step);
      }
    });
    files.require_unchanged();
  }

 private:
  // Twice as many parts as workers evens out rows of unequal cost.
  [[nodiscard]] std::int64_t part_rows(const Run& run) const {
    const std::int64_t batch_rows = memory_plan_.slot.batch_rows;
    const std::int64_t parts =
        memory_plan_.caller_helps ? 1 : std::max(1, 2 * memory_plan_.threads);
    // Whoever has a whole batch of sequences can pad it from where they lie.
    return pads_in_place_ ? divide_up(run.step_count, parts) * batch_rows
                          : divide_up(run.step_count * batch_rows, parts);
  }

  void rows_from(const Run& run, std::int64_t first, std::span<std::int64_t> rows) const {
    groups_ ? groups_->rows_from(run, first, rows) : run.sampler.rows_from(first, rows);
  }

  // Those of the items from `first` on, which may lie past the run but not past its epoch.
  [[nodiscard]] RowNumbers rows_to_read(const Run& run, std::int64_t first,
                                        std::span<std::int64_t> room) const {
    const std::int64_t batch_size = run.steps.batch_size;
    std::size_t count = 0;
    for (std::int64_t item = first; item < first + std::ssize(room); ++item) {
      const std::int64_t position = run.position_of(item / batch_size, item % batch_size);
      if (position >= run.steps.epoch_size) break;
      rows_from(run, position, room.subspan(count, 1));
      if (room[count] >= memory_plan_.resident_rows) ++count;
    }
    return room.first(count);
  }

  void fill_piece(Slot& slot, const Piece& piece, const ReadContext& context, bool has_whole_step) {
    if (memory_plan_.slot.has_places) {
      stage_missing_rows(slot, piece, context);
    } else if (memory_plan_.all_resident()) {
      stand_ins_.replace_known(slot, piece);  // for the record; the device finds the same
    } else if (context_.backend->is_host()) {
      assemble_in_place(slot, piece, context, has_whole_step);
    } else {
      slot.claim_staging(std::ssize(piece.rows));
      stage(slot, piece, context, slot.run().item_of(piece.step, piece.index));
    }
  }

  // Calls `use` with good rows where they lie, unless the step is spoiled.
  template <class Use>
  void read(Slot& slot, const Piece& piece, const ReadContext& context, const ColumnSet& scratch,
            const Use& use) {
    // To fail, it reads them again: the error is of the first bad row, which may not be known.
    if (stand_ins_.replaces() && !stand_ins_.replace_known(slot, piece)) return;
    LocatedRows located(*reader_, piece.rows, scratch, context);
    if (located.faults().empty() || stand_ins_.replace_found(slot, piece, located)) use(located);
  }

  void stage(Slot& slot, const Piece& piece, const ReadContext& context, std::int64_t place) {
    const ColumnSet staged = slot.staging().rows(place, piece.rows.size());
    read(slot, piece, context, staged, [&](const LocatedRows& rows) {
      rows.pack(gather_rows_uncached);
      if (slot.sequences() == nullptr) return;
      slot.sequences()->note_staged(
          staged, rows.count(), slot.run().item_of(piece.step, piece.index), piece.offsets, true);
    });
  }

  // Packs the rows that are not resident, so that only they cross the bus. Stand-ins go that way
  // too, since the device cannot know which of the other rows are bad.
  void stage_missing_rows(Slot& slot, const Piece& piece, const ReadContext& context) {
    const std::int64_t item = slot.run().item_of(piece.step, piece.index);
    std::int32_t* const places = slot.staged_places() + item;
    if (groups_) {
      std::ranges::transform(piece.rows, places, Residency::chosen);
    } else {
      std::fill_n(places, piece.rows.size(), -1);
    }
    if (slot.sequences() != nullptr) slot.sequences()->note_resident(item, piece.rows);

    std::array<std::uint8_t, kMaxRowsPerRead> offsets;
    std::int64_t missing = 0;
    for (std::size_t i = 0; i < piece.rows.size(); ++i) {
      const std::int64_t row = piece.rows[missing] = piece.rows[i];
      offsets[missing] = static_cast<std::uint8_t>(i);
      missing += row >= memory_plan_.resident_rows || stand_ins_.knows(row) ? 1 : 0;
    }
    const std::int64_t first = slot.claim_staging(missing);
    for (std::int64_t i = 0; i < missing; ++i) {
      places[offsets[i]] = static_cast<std::int32_t>(first + i);
    }
    if (missing == 0) return;
    stage(slot, {piece.step, piece.index, piece.rows.first(missing), offsets.data()}, context,
          first);
  }

  void assemble_in_place(Slot& slot, const Piece& piece, const ReadContext& context,
                         bool has_whole_step) {
    const Run& run = slot.run();
    const std::span<const FieldJob> fields = slot.fields();

    // A field that is delivered as stored is decoded straight into the batch. The others reuse the
    // start of this part's staging rows, which stays in the cache. Sequences wait in their own rows
    // for the rest of their batch.
    const std::int64_t item = run.item_of(piece.step, piece.index);
    const std::int64_t part_start = item / part_rows(run) * part_rows(run);
    ColumnSet scratch(piece.rows.size());
    const std::vector<FieldTransform>& transforms = context_.assembler.transforms();
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (transforms[i].stored_field() < scratch.fields()) continue;  // another view of it
      scratch.add(fields[i].recipe.kind == Recipe::Kind::copy
                      ? fields[i].output_of(piece.step, piece.index)
                      : slot.staging().at(scratch.fields(),
                                          fields[i].recipe.padder != nullptr ? item : part_start),
                  fields[i].recipe.in_bytes);
    }
    read(slot, piece, context, scratch, [&](const LocatedRows& rows) {
      for (std::size_t i = 0; i < fields.size(); ++i) {
        const std::size_t stored = transforms[i].stored_field();
        if (fields[i].recipe.padder != nullptr) {
          gather_rows(rows.bytes(stored), sizeof(SequenceRef), scratch.at(stored, 0), nullptr);
          continue;
        }
        const Recipe& recipe = fields[i].recipe;
        const HostRows host_rows{
            rows.bytes(stored),       run.augmentation_key,
            context.first_position,   fields[i].output_of(piece.step, piece.index),
            rows.field_after(stored), &context.scratch};
        if (i + 1 < fields.size() && only_widens(recipe) && only_widens(fields[i + 1].recipe) &&
            transforms[i + 1].stored_field() == stored + 1) {
          const FieldJob& next = fields[++i];
          widen_both_on_host(recipe, host_rows, next.recipe,
                             next.output_of(piece.step, piece.index));
        } else {
          assemble_on_host(recipe, host_rows);
        }
      }
      if (slot.sequences() == nullptr) return;
      slot.sequences()->note_staged(scratch, rows.count(), item, nullptr,
                                    !has_whole_step || !context.scratch.arena().empty());
    });
  }

  const MemoryPlan& memory_plan_;
  std::unique_ptr<LengthGroups> groups_;  // may be null
  StandIns stand_ins_;
  ScratchPool scratch_;
  std::unique_ptr<Reader> reader_;
  ReadAhead ahead_;
  std::int64_t piece_rows_;
  bool pads_in_place_;
};

}  // namespace

std::unique_ptr<SlotFiller> make_indexed_filler(const Dataset& data, const LoaderContext& context,
                                                const LoaderOptions& options) {
  return std::make_unique<IndexedFiller>(data, context, options);
}

}  // namespace stoker
