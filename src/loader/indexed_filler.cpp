#include <algorithm>
#include <array>

#include "backends/cpu/assemble.hpp"
#include "backends/cpu/uncached_gather.hpp"
#include "core/locating_source.hpp"
#include "loader/slot_filler.hpp"

namespace stoker {
namespace {

// Some neighbouring rows of one batch. A piece never spans batches, so that a failed read spoils
// only the batch that needs the row.
struct Piece {
  std::int32_t step;
  std::int64_t index;
  std::span<std::int64_t> rows;
};

using AddressTable = std::array<const std::byte*, kMaxFields * kMaxLocatedRows>;

class IndexedFiller final : public SlotFiller {
 public:
  IndexedFiller(std::shared_ptr<const Source> source, const Workshop& workshop,
                const LoaderOptions& options, BadRows bad_rows)
      : source_(std::move(source)),
        workshop_(workshop),
        memory_plan_(workshop.memory_plan),
        first_run_(first_run(memory_plan_.steps, options)),
        bad_rows_(std::move(bad_rows)) {
    // Twice as many parts as workers evens out rows of unequal cost.
    part_rows_ = divide_up(memory_plan_.slot.rows, std::max(1, 2 * memory_plan_.threads));
    // Rows that had to be decoded should still be in the cache when they are converted.
    constexpr std::size_t kDecodedBytes = std::size_t{64} << 10;
    piece_rows_ =
        is_cheap(*source_)
            ? kMaxLocatedRows
            : std::clamp<std::int64_t>(
                  static_cast<std::int64_t>(kDecodedBytes / sample_bytes(workshop.schema)), 1,
                  kMaxLocatedRows);
  }

  Run run_from(Position start) const override {
    return longest_run(first_run_, start, memory_plan_.slot.steps);
  }

  int parts_of(const Run& run) const override {
    return std::max(1, static_cast<int>(divide_up(run.item_count(), part_rows_)));
  }

  void fill(Slot& slot, int part) override {
    if (memory_plan_.all_resident() && bad_rows_.empty()) return;
    const Run& run = slot.run();
    const std::int64_t batch_size = run.steps.batch_size;
    const std::int64_t end = std::min((part + 1) * part_rows_, run.item_count());
    std::array<std::int64_t, kMaxLocatedRows> rows;
    for (std::int64_t item = part * part_rows_; item < end;) {
      const std::int64_t index = item % batch_size;
      const std::int64_t count = std::min({piece_rows_, end - item, batch_size - index});
      const Piece piece{static_cast<std::int32_t>(item / batch_size), index,
                        std::span(rows).first(count)};
      run.order.rows_from(run.position_of(piece.step, index), piece.rows);
      try {
        fill_piece(slot, piece);
      } catch (...) {
        slot.fail(piece.step, index, std::current_exception());
      }
      item += count;
    }
  }

 private:
  void fill_piece(Slot& slot, const Piece& piece) const {
    if (memory_plan_.resident_rows > 0) {
      report_bad_resident_rows(slot, piece);
      if (!memory_plan_.all_resident()) stage_missing_rows(slot, piece);
    } else if (workshop_.backend->is_host()) {
      assemble_in_place(slot, piece);
    } else {
      slot.claim_staging(std::ssize(piece.rows));
      stage(piece.rows, slot, slot.run().item_of(piece.step, piece.index));
    }
  }

  void report_bad_resident_rows(Slot& slot, const Piece& piece) const {
    if (bad_rows_.empty()) return;
    for (const std::int64_t row : piece.rows) {
      const auto bad = bad_rows_.find(row);
      if (bad != bad_rows_.end()) slot.fail(piece.step, piece.index, bad->second);
    }
  }

  void stage(std::span<const std::int64_t> rows, const Slot& slot, std::int64_t place) const {
    const ColumnSet out = slot.staging().rows(place, rows.size());
    AddressTable table;
    const Addresses addresses = locate_and_check(rows, out, table);
    for (std::size_t field = 0; field < out.fields(); ++field) {
      gather_rows_uncached({addresses.of(field), rows.size()}, out.row_bytes(field),
                           out.at(field, 0),
                           field + 1 < out.fields() ? addresses.of(field + 1) : nullptr);
    }
  }

  Addresses locate_and_check(std::span<const std::int64_t> rows, const ColumnSet& scratch,
                             AddressTable& table) const {
    const Addresses addresses(table.data());
    locate(*source_, rows, scratch, addresses);
    for (std::size_t i = 0; i < rows.size() && !workshop_.checked_fields.empty(); ++i) {
      workshop_.check_values(rows[i], [&](std::size_t field) { return addresses.of(field)[i]; });
    }
    return addresses;
  }

  // Packs the rows that are not resident, so that only they cross the bus.
  void stage_missing_rows(Slot& slot, const Piece& piece) const {
    const auto is_missing = [&](std::int64_t row) { return row >= memory_plan_.resident_rows; };
    const std::int64_t first = slot.claim_staging(std::ranges::count_if(piece.rows, is_missing));
    std::int32_t* place = slot.staged_places() + slot.run().item_of(piece.step, piece.index);
    std::int64_t missing = 0;
    for (const std::int64_t row : piece.rows) {
      *place++ = static_cast<std::int32_t>(first + missing);
      if (is_missing(row)) piece.rows[missing++] = row;
    }
    if (missing > 0) stage(piece.rows.first(missing), slot, first);
  }

  void assemble_in_place(Slot& slot, const Piece& piece) const {
    const Run& run = slot.run();
    const std::vector<Recipe>& recipes = workshop_.recipes;
    const std::size_t count = piece.rows.size();

    // A field that is delivered as stored is decoded straight into the batch. The others reuse the
    // start of this part's staging rows, which stays in the cache.
    const std::int64_t part_start = run.item_of(piece.step, piece.index) / part_rows_ * part_rows_;
    ColumnSet scratch(count);
    for (std::size_t field = 0; field < recipes.size(); ++field) {
      scratch.add(recipes[field].kind == Recipe::Kind::copy
                      ? slot.fields()[field].output_of(piece.step, piece.index)
                      : slot.staging().at(field, part_start),
                  recipes[field].in_bytes);
    }
    AddressTable table;
    const Addresses addresses = locate_and_check(piece.rows, scratch, table);
    for (std::size_t field = 0; field < recipes.size(); ++field) {
      assemble_on_host(recipes[field],
                       {{addresses.of(field), count},
                        run.augmentation_key,
                        run.position_of(piece.step, piece.index),
                        slot.fields()[field].output_of(piece.step, piece.index),
                        field + 1 < recipes.size() ? addresses.of(field + 1) : nullptr});
    }
  }

  std::shared_ptr<const Source> source_;
  const Workshop& workshop_;
  const MemoryPlan& memory_plan_;
  Run first_run_;
  BadRows bad_rows_;
  std::int64_t part_rows_ = 0;
  std::int64_t piece_rows_ = 0;
};

}  // namespace

std::unique_ptr<SlotFiller> make_indexed_filler(std::shared_ptr<const Source> source,
                                                const Workshop& workshop,
                                                const LoaderOptions& options,
                                                BadRows bad_resident_rows) {
  return std::make_unique<IndexedFiller>(std::move(source), workshop, options,
                                         std::move(bad_resident_rows));
}

}  // namespace stoker
