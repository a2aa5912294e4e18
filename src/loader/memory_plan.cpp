#include "loader/memory_plan.hpp"

#include <algorithm>

#include "core/messages.hpp"
#include "loader/assembler.hpp"
#include "loader/option_checks.hpp"
#include "loader/pace.hpp"
#include "loader/resident_store.hpp"
#include "loader/sequence_room.hpp"
#include "order/draw_tables.hpp"

namespace stoker {
namespace {

constexpr std::size_t kMostReserve = std::size_t{256} << 20;

// Divides the memory between resident rows and the ring.
class Planner {
 public:
  Planner(const Requirements& needs, bool shares_rows)
      : needs_(needs),
        options_(needs.options),
        schema_(needs.data.schema()),
        pace_(needs),
        shares_rows_(shares_rows),
        rows_(needs.rows()),
        memory_(needs.memory) {
    if (shares_rows) memory_.free += block_bytes(schema_, needs.shared_rows->count);
  }

  [[nodiscard]] MemoryPlan make_plan() const {
    const std::int64_t resident_rows =
        shares_rows_ ? needs_.shared_rows->count : choose_resident_rows();
    MemoryPlan plan{.steps = needs_.steps(),
                    .slot = fitting_layout(resident_rows),
                    .slot_count = slot_count(),
                    .threads = pace_.threads(resident_rows),
                    .caller_helps = pace_.caller_helps(resident_rows),
                    .files = needs_.files,
                    .slow_start = pace_.slow_start(resident_rows),
                    .rows = rows_,
                    .resident_rows = resident_rows,
                    .shares_rows = shares_rows_,
                    .draw_table_bytes = resident_rows > 0 ? draw_table_bytes() : 0,
                    .bad_row_bytes = bad_row_bytes(resident_rows),
                    .fixed_bytes = fixed_bytes(resident_rows),
                    .limit = hard_limit()};
    const std::size_t needed = plan.fixed_bytes + ring_bytes(plan.slot);
    if (needed > plan.limit) refuse(needed, resident_rows);
    if (needs_.on_host && !limit_given()) plan.slot.pad_to_huge_pages();
    return plan;
  }

  // Whether the rows of another loader leave room for a ring, and are as many as it would choose.
  [[nodiscard]] bool gains_by_sharing() const {
    const std::int64_t rows = needs_.shared_rows->count;
    return rows <= needs_.most_resident_rows &&
           fixed_bytes(rows) + ring_bytes(lay_out_slot(needs_, 1, rows)) <= soft_limit() &&
           rows >= Planner(needs_, false).choose_resident_rows();
  }

 private:
  [[nodiscard]] int slot_count() const { return needs_.for_graph ? 1 : options_.depth + 1; }

  [[nodiscard]] bool limit_given() const { return has_limit(options_); }
  [[nodiscard]] std::size_t hard_limit() const { return hard_limit_of(options_, memory_); }

  // What a loader takes without being asked.
  [[nodiscard]] std::size_t soft_limit() const {
    const bool asked = limit_given() || shares_rows_ || options_.placement == Placement::resident;
    const std::size_t free = memory_.free;
    // The driver rounds allocations up, and needs room of its own.
    const std::size_t reserve = std::min(free / 16, kMostReserve);
    return asked ? std::min(hard_limit(), free - reserve) : free / 4;
  }

  [[nodiscard]] std::size_t fixed_bytes(std::int64_t resident_rows) const {
    constexpr std::size_t kMoreThanAnyMemory = std::size_t{1} << 62;
    if (resident_rows > rows_within(kMoreThanAnyMemory)) return kMoreThanAnyMemory;
    return Assembler::bytes_for(needs_.transforms) + block_bytes(schema_, resident_rows) +
           needs_.sequences.value_bytes(resident_rows) +
           (resident_rows > 0 ? draw_table_bytes() : 0) + bad_row_bytes(resident_rows);
  }

  // How many could be resident in so many bytes. Sequences that were not measured cannot.
  [[nodiscard]] std::int64_t rows_within(std::size_t bytes) const {
    const std::size_t each = sample_bytes(schema_);
    if (!has_sequences(schema_)) return static_cast<std::int64_t>(bytes / each);
    const std::vector<std::size_t>& starts = needs_.sequences.starts;
    const auto fits = [&](const std::size_t& start) {
      return start + (&start - starts.data()) * each <= bytes;
    };
    return std::max<std::int64_t>(std::ranges::partition_point(starts, fits) - starts.begin() - 1,
                                  0);
  }

  // For resident rows, which the device draws itself.
  [[nodiscard]] std::size_t draw_table_bytes() const {
    return needs_.on_host ? 0 : DrawTables::bytes_for(needs_.source(), options_);
  }

  [[nodiscard]] std::size_t bad_row_bytes(std::int64_t resident_rows) const {
    const bool device_replaces = resident_rows == rows_ && !needs_.host_lays_out() &&
                                 options_.on_bad_row == OnBadRow::replace;
    return device_replaces ? divide_up(rows_, 64) * sizeof(std::uint64_t) : 0;
  }

  [[nodiscard]] std::size_t ring_bytes(const SlotLayout& slot) const {
    return slot_count() * slot.limited_bytes();
  }

  [[nodiscard]] std::int64_t choose_resident_rows() const {
    if (options_.placement == Placement::resident) return rows_;
    if (!needs_.may_choose_to_keep_rows()) return 0;
    // Rows that lie in the same memory already would only be there twice.
    if (needs_.shares_host_memory && !limit_given() && pace_.has_cheap_rows()) return 0;
    if (fixed_bytes(rows_) + ring_bytes(lay_out_slot(needs_, 1, rows_)) <= soft_limit()) {
      if (needs_.most_resident_rows >= rows_) return rows_;
    } else if (!limit_given()) {
      return 0;
    }
    const std::size_t ring = ring_bytes(layout_within(budget_beside_resident_rows(), 1));
    const std::size_t taken =
        ring + fixed_bytes(0) + draw_table_bytes() + schema_.size() * kColumnAlignment;
    if (taken > soft_limit()) return 0;
    return std::min({rows_within(soft_limit() - taken), rows_ - 1, needs_.most_resident_rows});
  }

  // For the ring of partly resident data. Sharing a run's CUDA calls among its steps saves more
  // than keeping the rows that would fit in its place, so it may take up to half of the limit.
  [[nodiscard]] std::size_t budget_beside_resident_rows() const {
    const SlotLayout slot = lay_out_slot(needs_, pace_.steps_to_share_calls(), 1);
    return std::clamp(ring_bytes(slot), soft_limit() / 8, soft_limit() / 2);
  }

  [[nodiscard]] SlotLayout fitting_layout(std::int64_t resident_rows) const {
    const bool partly = resident_rows > 0 && resident_rows < rows_;
    const std::size_t spare = soft_limit() - std::min(soft_limit(), fixed_bytes(resident_rows));
    if (partly) return layout_within(std::min(spare, budget_beside_resident_rows()), resident_rows);
    // Room is left for the ring to grow into. Where all batches of a run could be far longer than
    // usual, short runs are better than an error.
    const bool may_swell = has_sequences(schema_) && !plans_for_longest(needs_, resident_rows);
    return layout_within(spare / (may_swell ? 32 : 2), resident_rows);
  }

  // The longest runs worth having whose ring fits `budget`, or runs of one step.
  [[nodiscard]] SlotLayout layout_within(std::size_t budget, std::int64_t resident_rows) const {
    std::int64_t steps = pace_.wanted_steps(resident_rows);
    while (steps > 1 && ring_bytes(lay_out_slot(needs_, steps, resident_rows)) > budget) --steps;
    return lay_out_slot(needs_, steps, resident_rows);
  }

  [[noreturn]] void refuse(std::size_t needed, std::int64_t resident_rows) const {
    const bool callers_limit = hard_limit() < memory_.free;
    const bool resident = resident_rows > 0;
    const std::string message = formatted(
        "{} {} bytes ({}) on {}, but {} {} bytes. {}, or {}.",
        needs_.for_graph ? "GraphLoader: the rows and a batch need"
        : resident       ? "Loader: the resident rows and the ring need"
                         : "Loader: the ring needs",
        needed, readable_bytes(needed), options_.device.name(),
        callers_limit ? formatted("{} allows", Option("memory")) : "what is free is", hard_limit(),
        callers_limit ? formatted("Raise {}", Option("memory")) : "Free some memory",
        needs_.for_graph ? "use a Loader"
        : resident       ? formatted("set {} to automatic", Option("placement"))
        : has_bounded_sequences(needs_.transforms)
            ? formatted("lower {}, {} or the padding's length", Option("batch_size"),
                        Option("depth"))
            : formatted("lower {} or {}", Option("batch_size"), Option("depth")));
    if (callers_limit) throw OptionError(message);
    throw DeviceError(message);
  }

  const Requirements& needs_;
  const LoaderOptions& options_;
  const Schema& schema_;
  Pace pace_;
  bool shares_rows_;
  std::int64_t rows_;
  MemoryInfo memory_;  // in which shared rows count as free
};

}  // namespace

MemoryPlan plan_memory(const Requirements& needs) {
  return Planner(needs, needs.shared_rows && Planner(needs, true).gains_by_sharing()).make_plan();
}

}  // namespace stoker
