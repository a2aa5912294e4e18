#include "loader/option_checks.hpp"

#include <algorithm>
#include <cmath>

#include "core/messages.hpp"
#include "dataset/internals.hpp"

namespace stoker {
namespace {

constexpr std::int64_t kMaxHeldRows = (std::int64_t{1} << 31) - 1;  // in a batch or a window
constexpr std::int64_t kMaxDatasetRows = std::int64_t{1} << 60;

template <class Enum>
void require_named(const char* name, Enum value, Enum last) {
  require_within("Loader", Option(name), static_cast<int>(value), 0, static_cast<int>(last));
}

void check_memory(const MemoryLimit& memory) {
  if (!(memory.fraction >= 0 && memory.fraction <= 1)) {
    throw option_error("Loader: {} is {}. Set it to between 0 and 1.", Option("memory.fraction"),
                       memory.fraction);
  }
  if (memory.bytes != 0 && memory.fraction != 0) {
    throw option_error("Loader: {} has both {} and {}. Set one.", Option("memory"), Option("bytes"),
                       Option("fraction"));
  }
}

void check_sequential(const Dataset& data, const LoaderOptions& options) {
  if (options.placement == Placement::resident) {
    throw option_error(
        "Loader: {} is read forwards only, so it cannot be resident. Use an indexed source, such "
        "as open_csv.",
        title_of(data));
  }
  if (options.order != Order::sequential && options.shuffle_window == 0) {
    throw option_error(
        "Loader: {} is read forwards only, so it can be shuffled only within a window. Set {} to "
        "the number of rows to hold, or {} to sequential.",
        title_of(data), Option("shuffle_window"), Option("order"));
  }
}

void check_weights(const Dataset& data, const LoaderOptions& options) {
  const std::vector<double>& weights = options.weights;
  if (!data.has_size()) {
    throw option_error(
        "Loader: {} is read forwards only, so it cannot be drawn from by {}. Use an indexed "
        "source, such as open_csv, or cache it.",
        title_of(data), Option("weights"));
  }
  if (options.order != Order::shuffle && options.order != Order::random) {
    throw option_error("Loader: {} draw rows at random, which {} contradicts. Leave one out.",
                       Option("weights"), Option("order"));
  }
  if (std::ssize(weights) != data.size()) {
    const bool few = std::ssize(weights) < data.size();
    throw option_error(
        "Loader: {} has {} values and {} has {} rows, so {} {}. Give one for each row.",
        Option("weights"), weights.size(), title_of(data), data.size(),
        few ? "there is none for row" : "there is no row",
        std::min(std::ssize(weights), data.size()));
  }
  for (std::int64_t row = 0; const auto& [size, share] : parts_to_draw_from(*source_of(data))) {
    bool drawable = share == 0;
    for (const std::int64_t end = row + size; row < end; ++row) {
      drawable |= weights[row] > 0;
      if (std::isfinite(weights[row]) && weights[row] >= 0) continue;
      throw option_error(
          "Loader: {} has {} for row {} ({}). Give a finite number that is not negative.",
          Option("weights"), weights[row], row, data.origin(row));
    }
    if (drawable) continue;
    throw option_error("Loader: {} has 0 for every row from {} to {}{}. Give at least one more.",
                       Option("weights"), row - size, row - 1,
                       size < data.size() ? ", a part of the mixture" : "");
  }
}

void check_draws(const Dataset& data, const LoaderOptions& options) {
  require_within("Loader", Option("epoch_size"), options.epoch_size, 0, kMaxDatasetRows);
  if (!options.weights.empty()) return check_weights(data, options);
  if (options.epoch_size == 0 || !source_of(data)->mixture().empty()) return;
  throw option_error(
      "Loader: {} is set, but an epoch is all of {} unless there are {} or a mixture. To go "
      "through it in epochs of another size, make it the only part of a mix.",
      Option("epoch_size"), title_of(data), Option("weights"));
}

void check_grouping(const Dataset& data, const LoaderOptions& options) {
  require_within("Loader", Option("group_by_length"), options.group_by_length, 0, kMaxHeldRows);
  if (options.group_by_length == 0) return;
  const std::optional<std::size_t> field = field_to_group_by(data.schema());
  if (const auto named = find_field(data.schema(), "data"); named && named != field) {
    throw option_error(
        "Loader: {} goes by a sequence named \"data\", but the fields are {}. Leave it unset, or "
        "rename one.",
        Option("group_by_length"), list_of(data.schema()));
  }
  if (!field) {
    throw option_error(
        "Loader: {} goes by a sequence, and the fields {} have none. Leave it unset.",
        Option("group_by_length"), list_of(data.schema()));
  }
  if (options.group_by_length <= options.batch_size) {
    throw option_error(
        "Loader: {} is {}, which would only sort within a batch. It counts samples: set it to some "
        "fifty steps, such as {}.",
        Option("group_by_length"), options.group_by_length,
        50 * options.batch_size * options.shard.world_size);
  }
  if (!data.has_size()) {
    throw option_error(
        "Loader: {} is read forwards only, so its lengths are not known for {}. Cache it first.",
        title_of(data), Option("group_by_length"));
  }
  if (data.size() >= kMaxHeldRows) {
    throw option_error("Loader: {} takes under {} rows, and {} has {}. Pack them instead.",
                       Option("group_by_length"), kMaxHeldRows, title_of(data), data.size());
  }
}

}  // namespace

std::optional<std::size_t> field_to_group_by(const Schema& schema) {
  const std::optional<std::size_t> named = find_field(schema, "data");
  if (named && is_sequence(schema[*named])) return named;
  const auto first = std::ranges::find_if(schema, is_sequence);
  if (first == schema.end()) return std::nullopt;
  return first - schema.begin();
}

void require_a_step(const RowSource& source, std::int64_t size, std::int64_t step, LastBatch last) {
  if (size == 0) throw data_error("Loader: {} has no samples.", source.title());
  if (last == LastBatch::drop && size < step) {
    throw option_error(
        "Loader: a step takes {} samples and an epoch of {} has {}, so {} would leave "
        "none. Lower {}, or keep or pad.",
        step, source.title(), size, Option("LastBatch::drop"), Option("batch_size"));
  }
}

void check_options(const Dataset& data, const LoaderOptions& options) {
  require_within("Loader", Option("batch_size"), options.batch_size, 1, kMaxHeldRows);
  require_named("order", options.order, Order::blocks);
  require_named("last_batch", options.last_batch, LastBatch::pad);
  require_named("placement", options.placement, Placement::resident);
  require_within("Loader", Option("depth"), options.depth, 1, 1024);
  require_within("Loader", Option("threads"), options.threads.value_or(0), 0, 1024);
  require_within("Loader", Option("shard.world_size"), options.shard.world_size, 1, 1 << 24);
  require_within("Loader", Option("shard.rank"), options.shard.rank, 0,
                 options.shard.world_size - 1);
  require_within("Loader", Option("shuffle_window"), options.shuffle_window, 0, kMaxHeldRows);
  require_within("Loader", Option("block_size"), options.block_size, 1, kMaxDatasetRows);
  require_named("on_bad_row", options.on_bad_row, OnBadRow::replace);
  require_within("Loader", Option("max_bad_rows"), options.max_bad_rows, 0, INT64_MAX);
  check_memory(options.memory);
  check_draws(data, options);
  check_grouping(data, options);
  if (options.placement == Placement::resident && source_of(data)->augments() > 0) {
    throw option_error(
        "Loader: {} has an augment, which runs anew at every position, so it cannot be resident. "
        "Leave {} unset, and call cache() before augment to decode only once.",
        title_of(data), Option("placement"));
  }
  if (!data.has_size()) return check_sequential(data, options);
  require_a_step(*source_of(data), epoch_size_of(data, options),
                 options.batch_size * options.shard.world_size, options.last_batch);
  require_within("Loader", Option("size()"), data.size(), 1, kMaxDatasetRows);
}

}  // namespace stoker
