#include "core/parallel_pass.hpp"

#include <mutex>

#include "core/gather.hpp"
#include "core/parallel.hpp"

namespace stoker {
namespace {

// Enough to be worth starting threads for, and where rows are large, a few for each thread.
std::int64_t load_rows_of(const RowSource& source, std::size_t threads) {
  constexpr std::size_t kLoadBytes = std::size_t{8} << 20;
  const std::size_t row_bytes = working_bytes(source);
  return static_cast<std::int64_t>(std::clamp(4 * threads * row_bytes, kLoadBytes, 8 * kLoadBytes) /
                                   row_bytes);
}

}  // namespace

ParallelPass::ParallelPass(const RowSource& source, std::int64_t rows, int threads,
                           bool reads_ahead)
    : rows_(rows),
      threads_(std::max(threads, 1)),
      load_rows_(std::max<std::int64_t>(std::min(load_rows_of(source, threads_), rows), 1)),
      reader_(source.open({})),
      ahead_(source, reads_ahead ? survey_files(source, Pass::in_order) : FileSurvey()),
      scratch_(threads_) {}

void ParallelPass::for_each_load(const Progress& progress,
                                 const std::function<void(Load)>& use) const {
  for (std::int64_t first = 0; first < rows_; first += load_rows_) {
    const std::int64_t count = std::min(load_rows_, rows_ - first);
    use({first, count});
    if (progress) progress(first + count, rows_);
  }
}

void ParallelPass::read(Load load, const ColumnSet& out, const OnFaults& on_faults) {
  const auto each = std::clamp<std::int64_t>(load.count / threads_ / 4, 1, kMaxRowsPerRead);
  std::mutex mutex;
  parallel_for(divide_up(load.count, each), threads_, [&](std::int64_t part) {
    const std::int64_t first = load.first + part * each;
    const std::int64_t count = std::min(each, load.count - part * each);
    ahead_.before_reading_in_order(first, count, rows_);
    Faults faults;
    scratch_.with_one([&](Scratch& scratch) {
      read_packed(*reader_, first, count, out.rows(part * each, count), scratch, &faults);
    });
    if (faults.empty()) return;
    const std::scoped_lock lock(mutex);
    on_faults(faults);
  });
}

}  // namespace stoker
