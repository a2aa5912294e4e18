#include "loader/resident_store.hpp"

#include <algorithm>
#include <mutex>
#include <optional>

#include "core/gather.hpp"
#include "core/machine.hpp"
#include "core/parallel.hpp"
#include "core/read_ahead.hpp"
#include "loader/double_buffer.hpp"

namespace stoker {

ResidentStore::ResidentStore(Backend& backend, const Schema& schema, std::int64_t rows)
    : backend_(backend),
      schema_(schema),
      rows_(rows),
      memory_(rows > 0 ? backend.allocate(MemoryKind::device, block_bytes(schema, rows)) : nullptr),
      columns_(columns_in(memory_.get(), schema, rows)) {}

void ResidentStore::fill(const RowSource& source, const LoaderOptions& options) {
  constexpr std::size_t kLoadBytes = std::size_t{8} << 20;
  constexpr std::size_t kMaxBadRows = 1000;
  if (rows_ == 0) return;
  const ProfilerRange range("stoker upload");
  const auto load = std::clamp<std::int64_t>(kLoadBytes / sample_bytes(schema_), 1, rows_);
  const int threads =
      std::max(1, options.threads.value_or(std::min(usable_cores(), kMostCpuWorkers)));
  const auto reader = source.open({});
  ReadAhead ahead(source, survey_files(source, Pass::in_order));
  std::mutex mutex;
  std::optional<DoubleBuffer> buffer;
  if (!backend_.is_host()) buffer.emplace(backend_, block_bytes(schema_, load));
  for (std::int64_t first = 0; first < rows_; first += load) {
    const std::int64_t count = std::min(load, rows_ - first);
    const ColumnSet home = columns_.rows(first, count);
    const ColumnSet staged = buffer ? columns_in(buffer->next(), schema_, count) : home;
    const auto each = std::clamp<std::int64_t>(count / threads, 1, kMaxRowsPerRead);
    parallel_for(divide_up(count, each), threads, [&](std::int64_t part) {
      const std::int64_t rows = std::min(each, count - part * each);
      ahead.before_reading_in_order(first + part * each, rows, rows_);
      BadRows bad;
      read_packed(*reader, first + part * each, rows, staged.rows(part * each, rows), &bad);
      const std::scoped_lock lock(mutex);
      bad_rows_.merge(bad);
      if (bad_rows_.size() > kMaxBadRows) std::rethrow_exception(bad_rows_.begin()->second);
    });
    for (std::size_t field = 0; field < schema_.size() && buffer; ++field) {
      buffer->send(home.at(field, 0), staged.at(field, 0), count * home.row_bytes(field));
    }
    if (options.progress) options.progress(first + count, rows_);
  }
  if (buffer) buffer->finish();
}

}  // namespace stoker
