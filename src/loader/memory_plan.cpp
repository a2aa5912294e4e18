#include "loader/memory_plan.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

#include "core/machine.hpp"
#include "core/messages.hpp"
#include "dataset/internals.hpp"
#include "loader/option_checks.hpp"
#include "loader/resident_store.hpp"
#include "loader/sequence_room.hpp"
#include "loader/stored_form.hpp"
#include "order/draw_tables.hpp"

namespace stoker {
namespace {

// A run is as long as it takes to make its fixed cost small: a few CUDA calls on a GPU, waking a
// thread on the CPU. Work done inside next() has almost none, and is best left in the cache.
constexpr std::size_t kGpuRunBytes = std::size_t{4} << 20;
constexpr std::size_t kThreadedRunBytes = std::size_t{1} << 20;
constexpr std::size_t kInlineRunBytes = std::size_t{32} << 10;
// A run also costs two system calls for each file that it touches, in each of its parts.
constexpr std::size_t kThreadedRunBytesForAFile = std::size_t{2} << 20;
constexpr std::size_t kRunBytesForAFile = std::size_t{64} << 10;
constexpr std::int64_t kMaxRunSteps = 256;

// On PCIe 5 this much travels in 150 microseconds. Two such copies must outlast waking the workers
// and refilling a slot. Conversion may widen it fourfold.
constexpr std::size_t kStagedRunBytes = std::size_t{8} << 20;
constexpr std::size_t kMostRunBytes = 4 * kStagedRunBytes;
// A streamed run takes ten stream operations, so in this many steps each pays for less than one.
constexpr std::int64_t kSharingSteps = 12;

// A core copies about 10 GB/s at best, and has much less where all share the memory's bandwidth.
constexpr int kMostGpuWorkers = 32;

constexpr std::size_t kLeastSharedBatch = std::size_t{64} << 10;
constexpr int kMostHelpers = 3;

constexpr std::size_t kMostReserve = std::size_t{256} << 20;

// Keeps products of rows and bytes far from overflowing.
constexpr std::size_t kMaxBatchBytes = std::size_t{1} << 44;

Pass pass_of(const RowSource& source, const LoaderOptions& options) {
  constexpr std::int64_t kShortestStretch = 32;
  const bool alone = options.shard.world_size == 1;
  if (options.order == Order::sequential && alone && source.mixture().empty()) {
    return Pass::in_order;
  }
  // Each of several ranks reads a batch here and a batch there.
  std::int64_t together = alone ? INT64_MAX : options.batch_size;
  if (options.order != Order::sequential) {
    together = options.order == Order::blocks ? std::min(together, options.block_size) : 1;
  }
  return together >= kShortestStretch ? Pass::in_stretches : Pass::scattered;
}

std::size_t hard_limit_of(const LoaderOptions& options, MemoryInfo memory) {
  if (!has_limit(options)) return memory.free;
  const double share = options.memory.fraction * static_cast<double>(memory.total);
  return std::min(memory.free, options.memory.bytes + static_cast<std::size_t>(share));
}

bool may_choose_to_keep_rows(const Requirements& needs) {
  return needs.options.placement == Placement::automatic && !needs.on_host &&
         needs.data.has_size() && source_of(needs.data)->augments() == 0;
}

class Planner {
 public:
  Planner(const Requirements& needs, bool shares_rows)
      : needs_(needs),
        shares_rows_(shares_rows),
        rows_(source_of(needs.data)->size().value_or(kUnknownSize)),
        memory_(needs.memory),
        options_(needs.options),
        schema_(needs.data.schema()),
        storage_(source_of(needs.data)->storage()),
        resizes_on_host_(needs.on_host &&
                         std::ranges::any_of(needs.transforms, &FieldTransform::resizes)),
        host_lays_out_(options_.group_by_length > 0 ||
                       std::ranges::any_of(needs.transforms, &FieldTransform::varies)),
        has_cheap_rows_(storage_.cheap && !needs.files.is_cold() && !resizes_on_host_) {
    if (shares_rows) memory_.free += block_bytes(schema_, needs.shared_rows->count);
    steps_ = {
        .batch_size = options_.batch_size,
        .stride = options_.batch_size * options_.shard.world_size,
        .rank_offset = options_.batch_size * options_.shard.rank,
        .epoch_size = needs.data.has_size() ? epoch_size_of(needs.data, options_) : kUnknownSize,
        .last_batch = options_.last_batch};
    batch_rows_ = options_.last_batch == LastBatch::pad
                      ? steps_.batch_size
                      : std::min(steps_.batch_size, steps_.epoch_size);
    const SequenceRoom usual = sequence_room(false);
    std::size_t delivered = usual.varying / batch_rows_;
    for (const FieldTransform& field : needs.transforms) delivered += field.batch_bytes(1);
    stored_row_ = sample_bytes(schema_) + usual.values / batch_rows_;
    widest_row_ = std::max(delivered, stored_row_);
    if (widest_row_ > kMaxBatchBytes / batch_rows_) {
      throw option_error("Loader: a batch of {} samples of {} fits no machine. Lower {}.",
                         batch_rows_, readable_bytes(widest_row_), Option("batch_size"));
    }
  }

  [[nodiscard]] MemoryPlan make_plan() const {
    const std::int64_t resident_rows =
        shares_rows_ ? needs_.shared_rows->count : choose_resident_rows();
    MemoryPlan plan{
        .steps = steps_,
        .slot = fitting_layout(resident_rows),
        .slot_count = slot_count(),
        .threads = choose_threads(resident_rows),
        .caller_helps = shares_the_filling(resident_rows),
        .files = needs_.files,
        .slow_start = needs_.data.has_size() && resident_rows < rows_ && !has_cheap_rows_,
        .rows = rows_,
        .resident_rows = resident_rows,
        .shares_rows = shares_rows_,
        .draw_table_bytes = resident_rows > 0 ? draw_table_bytes() : 0,
        .bad_row_bytes = bad_row_bytes(resident_rows),
        .fixed_bytes = fixed_bytes(resident_rows),
        .limit = hard_limit()};
    const std::size_t needed = plan.fixed_bytes + ring_bytes(plan.slot);
    if (needed > plan.limit) refuse(needed, resident_rows);
    // In scattered small pages, a batch that would fit the cache evicts parts of itself.
    if (!needs_.on_host || limit_given()) return plan;
    SlotLayout& slot = plan.slot;
    if (slot.output_bytes >= kHugePage / 8) {
      slot.extra_bytes = round_up(slot.block_bytes(), kHugePage) - slot.block_bytes();
    }
    if (slot.steps * slot.step_varying_bytes >= kHugePage / 16) {
      slot.step_varying_bytes = std::max(slot.step_varying_bytes, kHugePage / slot.steps + 1);
    }
    return plan;
  }

  // Whether the rows of another loader leave room for a ring, and are as many as it would choose.
  [[nodiscard]] bool gains_by_sharing() const {
    const std::int64_t rows = needs_.shared_rows->count;
    return rows <= needs_.most_resident_rows &&
           fixed_bytes(rows) + ring_bytes(layout(1, rows)) <= soft_limit() &&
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
    return table_bytes(needs_.transforms) + block_bytes(schema_, resident_rows) +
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

  [[nodiscard]] SequenceRoom sequence_room(bool at_worst) const {
    return room_for_sequences(schema_, needs_.transforms, needs_.sequences, batch_rows_, at_worst);
  }

  // For resident rows, which the device draws itself.
  [[nodiscard]] std::size_t draw_table_bytes() const {
    return needs_.on_host ? 0 : DrawTables::bytes_for(*source_of(needs_.data), options_);
  }

  [[nodiscard]] std::size_t bad_row_bytes(std::int64_t resident_rows) const {
    const bool device_replaces =
        resident_rows == rows_ && !host_lays_out_ && options_.on_bad_row == OnBadRow::replace;
    return device_replaces ? divide_up(rows_, 64) * sizeof(std::uint64_t) : 0;
  }

  [[nodiscard]] std::size_t ring_bytes(const SlotLayout& slot) const {
    return slot_count() * slot.limited_bytes();
  }

  [[nodiscard]] std::int64_t choose_resident_rows() const {
    const std::int64_t all = rows_;
    if (options_.placement == Placement::resident) return all;
    if (!may_choose_to_keep_rows(needs_)) return 0;
    // Rows that lie in the same memory already would only be there twice.
    if (needs_.shares_host_memory && !limit_given() && has_cheap_rows_) return 0;
    if (fixed_bytes(all) + ring_bytes(layout(1, all)) <= soft_limit()) {
      if (needs_.most_resident_rows >= all) return all;
    } else if (!limit_given()) {
      return 0;
    }
    const std::size_t ring = ring_bytes(layout_within(budget_beside_resident_rows(), 1));
    const std::size_t taken =
        ring + fixed_bytes(0) + draw_table_bytes() + schema_.size() * kColumnAlignment;
    if (taken > soft_limit()) return 0;
    return std::min({rows_within(soft_limit() - taken), all - 1, needs_.most_resident_rows});
  }

  // For the ring of partly resident data. Sharing a run's CUDA calls among its steps saves more
  // than keeping the rows that would fit in its place, so for that it may take up to half of the
  // limit.
  [[nodiscard]] std::size_t budget_beside_resident_rows() const {
    const std::int64_t steps = std::min(kSharingSteps, steps_in(kGpuRunBytes, widest_row_));
    return std::clamp(ring_bytes(layout(steps, 1)), soft_limit() / 8, soft_limit() / 2);
  }

  // Widening or padding writes several times what it reads, and is bound by one core's stores. A
  // batch of it is still done sooner than a sleeping caller could be woken.
  [[nodiscard]] bool shares_the_filling(std::int64_t resident_rows) const {
    const auto expands = [](const FieldTransform& field) {
      return field.widens() || field.padder() != nullptr;
    };
    return needs_.on_host && !options_.threads && needs_.data.has_size() && resident_rows == 0 &&
           has_cheap_rows_ && widest_row_ * batch_rows_ >= kLeastSharedBatch &&
           std::ranges::any_of(needs_.transforms, expands);
  }

  [[nodiscard]] int choose_threads(std::int64_t resident_rows) const {
    if (resident_rows == rows_ && !needs_.on_host) return 0;  // nothing to read
    const int most = needs_.on_host ? kMostCpuWorkers : kMostGpuWorkers;
    if (!needs_.data.has_size()) {
      return std::min(options_.threads.value_or(std::min(needs_.cores, most)),
                      storage_.parses_in_parallel ? INT_MAX : 1);
    }
    if (options_.threads) return *options_.threads;
    if ((resident_rows < rows_ && !has_cheap_rows_) || resizes_on_host_) {
      return std::min(needs_.cores, most);
    }
    if (shares_the_filling(resident_rows)) return std::min(needs_.cores - 1, kMostHelpers);
    // Handing a batch over costs more than filling it, unless a bus is waiting to be fed.
    return needs_.on_host ? 0 : std::clamp(needs_.cores - 1, 1, most);
  }

  [[nodiscard]] SlotLayout fitting_layout(std::int64_t resident_rows) const {
    const bool partly = resident_rows > 0 && resident_rows < rows_;
    const std::size_t spare = soft_limit() - std::min(soft_limit(), fixed_bytes(resident_rows));
    if (partly) return layout_within(std::min(spare, budget_beside_resident_rows()), resident_rows);
    // Room is left for the ring to grow into. Where all batches of a run could be far longer than
    // usual, short runs are better than an error.
    const bool may_swell = has_sequences(schema_) && !plans_for_longest(resident_rows);
    return layout_within(spare / (may_swell ? 32 : 2), resident_rows);
  }

  // Resident rows may take all of a limit, and leave a slot no room to grow. With a bound on
  // lengths, a limit that is too small shows now and not hours later.
  [[nodiscard]] bool plans_for_longest(std::int64_t resident_rows) const {
    return limit_given() && (resident_rows > 0 || has_bounded_sequences(needs_.transforms));
  }

  [[nodiscard]] std::int64_t steps_in(std::size_t run_bytes, std::size_t row_bytes) const {
    return std::clamp(static_cast<std::int64_t>(run_bytes / (row_bytes * batch_rows_)),
                      std::int64_t{1}, std::min(kMaxRunSteps, steps_.count_from(0)));
  }

  [[nodiscard]] std::int64_t wanted_steps(std::int64_t resident_rows) const {
    const int threads = choose_threads(resident_rows);
    // Without a worker, nobody could deliver a run's first batches while a stream is stalled.
    if (needs_.for_graph || (!needs_.data.has_size() && threads == 0)) return 1;
    if (needs_.on_host) {
      // Beyond memory, a row costs its pages.
      const bool cold = needs_.files.access == FileAccess::rows_only && resident_rows == 0;
      const std::size_t for_files =
          std::min(storage_.files * (threads > 0 ? kThreadedRunBytesForAFile : kRunBytesForAFile),
                   kStagedRunBytes);
      return steps_in(
          std::max(threads > 0 ? kThreadedRunBytes : kInlineRunBytes, cold ? 0 : for_files),
          std::max(widest_row_, cold ? needs_.files.row_bytes : 0));
    }
    // Rows that are parsed or decoded cannot fill a bus, and longer runs would delay the first
    // batch.
    if (resident_rows == rows_ || !needs_.data.has_size() || !has_cheap_rows_) {
      return steps_in(kGpuRunBytes, widest_row_);
    }
    return std::min(steps_in(kStagedRunBytes, stored_row_), steps_in(kMostRunBytes, widest_row_));
  }

  // The longest runs worth having whose ring fits `budget`, or runs of one step.
  [[nodiscard]] SlotLayout layout_within(std::size_t budget, std::int64_t resident_rows) const {
    std::int64_t steps = wanted_steps(resident_rows);
    while (steps > 1 && ring_bytes(layout(steps, resident_rows)) > budget) --steps;
    return layout(steps, resident_rows);
  }

  [[nodiscard]] SlotLayout layout(std::int64_t steps, std::int64_t resident_rows) const {
    SlotLayout slot;
    slot.batch_rows = batch_rows_;
    for (const FieldTransform& field : needs_.transforms) {
      slot.batch_strides.push_back(
          round_up(field.batch_bytes(batch_rows_), needs_.on_host ? 64 : kColumnAlignment));
    }
    if (resident_rows < rows_ || host_lays_out_) {
      add_staging(slot, resident_rows > 0);
      const SequenceRoom room = sequence_room(plans_for_longest(resident_rows));
      const bool stages = resident_rows < rows_ || options_.on_bad_row == OnBadRow::replace;
      slot.step_value_bytes = stages ? room.values : 0;
      slot.step_varying_bytes = room.varying;
    }
    slot = slot.with_steps(steps);
    if (needs_.for_graph) slot.extra_bytes = sizeof(StepCounter);
    return slot;
  }

  void add_staging(SlotLayout& slot, bool with_places) const {
    slot.pinned = !needs_.on_host;
    slot.copied = !needs_.shares_host_memory;
    slot.has_places = with_places;
    for (const Field& field : schema_) slot.staged_row_bytes.push_back(held_bytes(field));
    for (std::size_t field = 0; field < needs_.transforms.size(); ++field) {
      const Padder* const padder = needs_.transforms[field].padder();
      if (padder != nullptr) slot.padded.push_back({field, padder->end_to_end});
    }
    std::vector<std::size_t>& fields = slot.staging_order;
    fields.resize(schema_.size());
    std::iota(fields.begin(), fields.end(), 0);
    std::ranges::sort(fields, {}, [&](std::size_t field) {
      return std::pair(held_bytes(schema_[field]), field);
    });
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
  bool shares_rows_;
  std::int64_t rows_;
  MemoryInfo memory_;  // in which shared rows count as free
  const LoaderOptions& options_;
  const Schema& schema_;
  Storage storage_;
  bool resizes_on_host_;
  bool host_lays_out_;  // every batch, even of resident rows
  bool has_cheap_rows_;
  Steps steps_;
  std::int64_t batch_rows_ = 0;
  std::size_t stored_row_ = 0;
  std::size_t widest_row_ = 0;
};

// The most that resident rows could take, before it is known how large they are.
std::size_t room_for_rows(const Requirements& needs) {
  const LoaderOptions& options = needs.options;
  if (options.placement == Placement::resident) return needs.memory.free;
  if (!may_choose_to_keep_rows(needs)) return 0;
  return has_limit(options) ? hard_limit_of(options, needs.memory) : needs.memory.free / 4;
}

}  // namespace

Requirements requirements_of(const Dataset& data, const LoaderOptions& options, Backend& backend) {
  check_options(data, options);
  auto [stored, transforms] = stored_form(data, options);
  Requirements needs{stored,
                     options,
                     std::move(transforms),
                     backend.is_host(),
                     backend.shares_host_memory(),
                     backend.memory_info(),
                     usable_cores(),
                     survey_files(*source_of(data), pass_of(*source_of(data), options))};
  needs.sequences = survey_sequences(source_of(stored), options, room_for_rows(needs));
  return needs;
}

MemoryPlan plan_memory(const Requirements& needs) {
  return Planner(needs, needs.shared_rows && Planner(needs, true).gains_by_sharing()).make_plan();
}

std::size_t table_bytes(const std::vector<FieldTransform>& transforms) {
  std::size_t bytes = 0;
  for (const FieldTransform& field : transforms) {
    bytes += round_up(field.table().size(), kColumnAlignment);
  }
  return bytes;
}

}  // namespace stoker
