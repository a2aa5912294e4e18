#include "loader/requirements.hpp"

#include <algorithm>

#include "core/machine.hpp"
#include "loader/option_checks.hpp"
#include "loader/stored_form.hpp"

namespace stoker {
namespace {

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

// The most that resident rows could take, before it is known how large they are.
std::size_t room_for_rows(const Requirements& needs) {
  const LoaderOptions& options = needs.options;
  if (options.placement == Placement::resident) return needs.memory.free;
  if (!needs.may_choose_to_keep_rows()) return 0;
  return has_limit(options) ? hard_limit_of(options, needs.memory) : needs.memory.free / 4;
}

}  // namespace

Steps Requirements::steps() const {
  return {.batch_size = options.batch_size,
          .stride = options.batch_size * options.shard.world_size,
          .rank_offset = options.batch_size * options.shard.rank,
          .epoch_size = data.has_size() ? epoch_size_of(data, options) : kUnknownSize,
          .last_batch = options.last_batch};
}

std::int64_t Requirements::batch_rows() const {
  if (options.last_batch == LastBatch::pad) return options.batch_size;
  return std::min(options.batch_size, steps().epoch_size);
}

bool Requirements::may_choose_to_keep_rows() const {
  return options.placement == Placement::automatic && !on_host && data.has_size() &&
         source().augments() == 0;
}

bool Requirements::host_lays_out() const {
  return options.group_by_length > 0 || std::ranges::any_of(transforms, &FieldTransform::varies);
}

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

std::size_t hard_limit_of(const LoaderOptions& options, MemoryInfo memory) {
  if (!has_limit(options)) return memory.free;
  const double share = options.memory.fraction * static_cast<double>(memory.total);
  return std::min(memory.free, options.memory.bytes + static_cast<std::size_t>(share));
}

}  // namespace stoker
