#include "loader/memory_plan.hpp"

#include "core/messages.hpp"
#include "dataset/internals.hpp"

namespace stoker {
namespace {

constexpr std::int64_t kMaxHeldRows = (std::int64_t{1} << 31) - 1;  // in a batch or a window
constexpr std::int64_t kMaxDatasetRows = std::int64_t{1} << 60;

void require_within(const char* name, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most) {
    throw option_error("Loader: {} is {}. Set it to between {} and {}.", Option(name), value, least,
                       most);
  }
}

template <class Enum>
void require_named(const char* name, Enum value, Enum last) {
  require_within(name, static_cast<int>(value), 0, static_cast<int>(last));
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

}  // namespace

void require_a_step(const RowSource& source, std::int64_t size, std::int64_t step, LastBatch last) {
  if (size == 0) throw data_error("Loader: {} has no samples.", source.title());
  if (last == LastBatch::drop && size < step) {
    throw option_error(
        "Loader: a step takes {} samples and {} has {}, so LastBatch::drop would leave none. Lower "
        "{}, or keep or pad.",
        step, source.title(), size, Option("batch_size"));
  }
}

void check_options(const Dataset& data, const LoaderOptions& options) {
  require_within("batch_size", options.batch_size, 1, kMaxHeldRows);
  require_named("order", options.order, Order::blocks);
  require_named("last_batch", options.last_batch, LastBatch::pad);
  require_named("placement", options.placement, Placement::resident);
  require_within("depth", options.depth, 1, 1024);
  require_within("threads", options.threads.value_or(0), 0, 1024);
  require_within("shard.world_size", options.shard.world_size, 1, 1 << 24);
  require_within("shard.rank", options.shard.rank, 0, options.shard.world_size - 1);
  require_within("shuffle_window", options.shuffle_window, 0, kMaxHeldRows);
  require_within("block_size", options.block_size, 1, kMaxDatasetRows);
  check_memory(options.memory);
  if (!data.has_size()) return check_sequential(data, options);
  require_a_step(*source_of(data), data.size(), options.batch_size * options.shard.world_size,
                 options.last_batch);
  require_within("size()", data.size(), 1, kMaxDatasetRows);
}

}  // namespace stoker
