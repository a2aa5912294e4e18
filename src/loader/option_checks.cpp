#include "loader/option_checks.hpp"

#include "core/dataset_access.hpp"
#include "core/text.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

constexpr std::int64_t kMaxHeldRows = (std::int64_t{1} << 31) - 1;  // in a batch or a window
constexpr std::int64_t kMaxDatasetRows = std::int64_t{1} << 60;

template <class... Parts>
[[noreturn]] void refuse_option(const Parts&... parts) {
  throw OptionError(str("Loader: ", parts...));
}

void require_within(const char* name, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most) {
    refuse_option("`", name, "` is ", value, ". Set it to between ", least, " and ", most, ".");
  }
}

template <class Enum>
void require_named(const char* name, Enum value, Enum last) {
  require_within(name, static_cast<int>(value), 0, static_cast<int>(last));
}

void check_memory(const MemoryLimit& memory) {
  if (!(memory.fraction >= 0 && memory.fraction <= 1)) {
    refuse_option("`memory.fraction` is ", memory.fraction, ". Set it to between 0 and 1.");
  }
  if (memory.bytes != 0 && memory.fraction != 0) {
    refuse_option("`memory` has both `bytes` and `fraction`. Set one.");
  }
}

void check_sequential(const Dataset& data, const LoaderOptions& options) {
  if (options.placement == Placement::resident) {
    refuse_option(title_of(data),
                  " is read forwards only, so it cannot be resident. Use an indexed ",
                  "source, such as open_csv.");
  }
  if (options.order != Order::sequential && options.shuffle_window == 0) {
    refuse_option(title_of(data),
                  " is read forwards only, so it can be shuffled only within a window. ",
                  "Set `shuffle_window` to the number of rows to hold, or `order` to sequential.");
  }
}

void check_indexed(const Dataset& data, const LoaderOptions& options) {
  if (data.size() == 0) throw DataError(str("Loader: ", title_of(data), " has no samples."));
  require_within("size()", data.size(), 1, kMaxDatasetRows);
  const std::int64_t step = options.batch_size * options.shard.world_size;
  if (options.last_batch == LastBatch::drop && data.size() < step) {
    refuse_option("a step takes ", step, " samples and ", title_of(data), " has ", data.size(),
                  ", so LastBatch::drop would leave none. Lower `batch_size`, or keep or pad.");
  }
}

}  // namespace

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
  (data.has_size() ? check_indexed : check_sequential)(data, options);
}

}  // namespace stoker
