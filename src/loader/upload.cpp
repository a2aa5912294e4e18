#include "loader/upload.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <numeric>

#include "core/locating_source.hpp"
#include "core/machine.hpp"
#include "core/parallel.hpp"
#include "dataset/dataset_access.hpp"

namespace stoker {
namespace {

constexpr std::size_t kLoadBytes = std::size_t{8} << 20;
constexpr std::size_t kMaxBadRows = 1000;

// Two pinned buffers, so that one is filled while the other is on its way.
class Ferry {
 public:
  Ferry(Backend& backend, std::size_t bytes) : backend_(backend), stream_(backend.make_stream()) {
    for (Hold& hold : holds_) {
      hold = {backend.allocate(MemoryKind::pinned, bytes), backend.make_event()};
    }
  }
  ~Ferry() { drain(backend_, stream_.get(), holds_[0].emptied.get()); }
  Ferry(const Ferry&) = delete;
  Ferry& operator=(const Ferry&) = delete;

  /// Waits for the next buffer to be free.
  std::byte* board() {
    backend_.record(holds_[0].emptied.get(), stream_.get());
    std::swap(holds_[0], holds_[1]);
    backend_.wait_on_host(holds_[0].emptied.get());
    return holds_[0].memory.get();
  }

  void send(void* to, const void* from, std::size_t bytes) {
    backend_.copy(to, from, bytes, stream_.get());
  }

  void arrive() {
    backend_.record(holds_[0].emptied.get(), stream_.get());
    backend_.wait_on_host(holds_[0].emptied.get());
  }

 private:
  struct Hold {
    Memory memory;
    Owned<Event> emptied;
  };

  Backend& backend_;
  Stream stream_;
  std::array<Hold, 2> holds_;
};

class RowLoader {
 public:
  RowLoader(const Workshop& workshop, const Source& source, int threads)
      : workshop_(workshop), source_(source), threads_(threads) {}

  /// Reads `count` rows from `first` on into `out`.
  void read(std::int64_t first, std::size_t count, const ColumnSet& out) {
    const std::size_t each = std::clamp<std::size_t>(count / threads_, 1, kMaxLocatedRows);
    parallel_for(round_up(count, each) / each, threads_, [&](std::size_t part) {
      std::array<std::int64_t, kMaxLocatedRows> storage;
      const std::span rows(storage.data(), std::min(each, count - part * each));
      std::iota(rows.begin(), rows.end(), first + part * each);
      read_part(rows, out.rows(part * each, rows.size()));
    });
  }

  BadRows bad_rows;

 private:
  [[nodiscard]] std::exception_ptr try_read(std::span<const std::int64_t> rows,
                                            const ColumnSet& out) const {
    try {
      source_.read(rows, out);
      workshop_.check_values(rows, out);
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  void read_part(std::span<const std::int64_t> rows, const ColumnSet& out) {
    const std::exception_ptr failure = try_read(rows, out);
    if (!failure) return;
    bool found = false;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (const std::exception_ptr error = try_read(rows.subspan(i, 1), out.rows(i, 1))) {
        found = true;
        const std::scoped_lock lock(mutex_);
        bad_rows.emplace(rows[i], error);
        if (bad_rows.size() > kMaxBadRows) std::rethrow_exception(bad_rows.begin()->second);
      }
    }
    if (!found) std::rethrow_exception(failure);  // no row is to blame, so no batch is
  }

  const Workshop& workshop_;
  const Source& source_;
  int threads_;
  std::mutex mutex_;
};

void upload_tables(const Workshop& workshop, Ferry& ferry) {
  std::byte* const staged = ferry.board();
  std::size_t bytes = 0;
  for (const FieldTransform& transform : workshop.transforms) {
    std::ranges::copy(transform.table(), staged + bytes);
    bytes += round_up(transform.table().size(), kColumnAlignment);
  }
  if (bytes > 0) ferry.send(workshop.memory.get(), staged, bytes);
}

}  // namespace

BadRows upload(const Workshop& workshop, const Dataset& data, const LoaderOptions& options) {
  if (!workshop.memory) return {};
  const ProfilerRange range("stoker upload");
  const Schema& schema = workshop.schema;
  const auto total = static_cast<std::size_t>(workshop.memory_plan.resident_rows);
  const std::size_t load =
      std::min(total, std::max<std::size_t>(kLoadBytes / sample_bytes(schema), 1));
  const bool in_place = workshop.backend->is_host();
  Ferry ferry(*workshop.backend,
              std::max(table_bytes(workshop.transforms), block_bytes(schema, in_place ? 1 : load)));
  upload_tables(workshop, ferry);

  BadRows bad_rows;
  if (total > 0) {
    RowLoader loader(workshop, *DatasetAccess::indexed(data),
                     std::max(1, options.threads.value_or(std::min(usable_cores(), 16))));
    for (std::size_t first = 0; first < total; first += load) {
      const std::size_t count = std::min(load, total - first);
      const ColumnSet home = workshop.resident.rows(first, count);
      const ColumnSet staged = in_place ? home : columns_in(ferry.board(), schema, count);
      loader.read(static_cast<std::int64_t>(first), count, staged);
      for (std::size_t field = 0; field < schema.size() && !in_place; ++field) {
        ferry.send(home.at(field, 0), staged.at(field, 0), count * home.row_bytes(field));
      }
      if (options.progress) {
        options.progress(static_cast<std::int64_t>(first + count),
                         workshop.memory_plan.resident_rows);
      }
    }
    bad_rows = std::move(loader.bad_rows);
  }
  ferry.arrive();
  return bad_rows;
}

}  // namespace stoker
