#include "core/read_ahead.hpp"

#include <unistd.h>

#include <chrono>
#include <random>
#include <utility>

#include "core/machine.hpp"

namespace stoker {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;
constexpr std::size_t kBlockBytes = 2 * kMebibyte;
// Files up to this size stay in memory once they are there, and are read whole in a moment.
constexpr double kSmallFiles = 256 * kMebibyte;
constexpr double kNearlyAll = 0.99;

// Sorted, in whole pages, and joined where they touch.
Extents pages_of(const RowSource& source, RowNumbers rows) {
  const std::size_t page = sysconf(_SC_PAGESIZE);
  Extents all;
  source.locate(rows, all);
  std::ranges::sort(all, {}, [](const Extent& extent) {
    return std::pair(reinterpret_cast<std::uintptr_t>(extent.file), extent.begin);
  });
  Extents joined;
  for (const auto& [file, begin, end] : all) {
    if (joined.empty() || joined.back().file != file || joined.back().end < begin / page * page) {
      joined.push_back({file, begin / page * page, 0});
    }
    joined.back().end = std::max(joined.back().end, round_up(end, page));
  }
  return joined;
}

}  // namespace

FileSurvey survey_files(const RowSource& source, Pass pass) {
  constexpr std::int64_t kPlaces = 32;
  constexpr std::size_t kMostSideBySide = 4;  // files, as of pictures and labels
  if (!source.size()) return {FileAccess::stream};
  const double file_bytes = source.storage().bytes;
  const std::int64_t size = *source.size();
  if (file_bytes == 0 || size == 0) return {};

  // Looking at a page may fetch it, so no two surveys look at the same ones.
  std::minstd_rand random(std::chrono::steady_clock::now().time_since_epoch().count());
  std::vector<std::int64_t> rows(std::min<std::int64_t>(pass != Pass::scattered ? 32 : 1, size));
  std::size_t touched = 0;
  std::size_t probes = 0;
  std::size_t absent = 0;
  for (std::int64_t place = 0; place < kPlaces; ++place) {
    std::uniform_int_distribution<std::int64_t> start(0, size - std::ssize(rows));
    std::iota(rows.begin(), rows.end(), start(random));
    const Extents pages = pages_of(source, rows);
    for (const Extent& extent : pages) touched += extent.end - extent.begin;
    if (pages.size() > kMostSideBySide) pass = Pass::scattered;
    if (pages.empty()) continue;
    const Extent& probed = pages[random() % pages.size()];
    ++probes;
    if (!probed.file->is_cached(probed.begin)) ++absent;
  }

  FileSurvey survey{FileAccess::cached, pass, touched / (kPlaces * rows.size()) + 1};
  const bool warm = absent <= probes / 8;
  if (probes == 0 || (warm && file_bytes <= kSmallFiles)) return survey;
  const double room = 0.9 * static_cast<double>(host_memory_available());
  if (file_bytes <= room) {
    if (!warm) survey.access = FileAccess::read_ahead;
  } else if (absent > 0 ||
             static_cast<double>(survey.row_bytes) * static_cast<double>(size) > room) {
    survey.access = FileAccess::rows_only;
  }
  return survey;
}

ReadAhead::ReadAhead(const RowSource& source, FileSurvey survey, std::int64_t rows_ahead)
    : source_(source),
      first_survey_(survey),
      file_bytes_(source.storage().bytes),
      ahead_(std::clamp<std::int64_t>(rows_ahead, divide_up(2 * kMebibyte, survey.row_bytes),
                                      divide_up(64 * kMebibyte, survey.row_bytes))),
      cold_(survey.needs_asking()),
      fits_(survey.access == FileAccess::read_ahead) {
  // A block takes as long as about 130 small requests. Nobody knows whether the epoch will be
  // finished, so a block is fetched once it has cost a third of that. It is sooner if the epoch
  // covers the files: at once for small ones or long stretches, and early where it comes back to
  // each page often.
  const double epoch_bytes =
      static_cast<double>(survey.row_bytes) * static_cast<double>(source.size().value_or(0));
  const bool at_once = epoch_bytes >= file_bytes_ &&
                       (file_bytes_ <= kSmallFiles || survey.pass == Pass::in_stretches);
  requests_for_a_block_ = at_once ? 1 : epoch_bytes >= 4 * file_bytes_ ? 12 : 48;
}

void ReadAhead::survey_again() {
  if (!cold_ && file_bytes_ <= kSmallFiles) return;
  const FileSurvey survey = survey_files(source_, first_survey_.pass);
  const std::scoped_lock lock(mutex_);
  requests_.clear();
  bytes_in_blocks_ = 0;
  fits_ = survey.access == FileAccess::read_ahead;
  cold_ = survey.needs_asking();
}

void ReadAhead::fetch(RowNumbers rows) {
  if (rows.empty()) return;
  for (Extent extent : pages_of(source_, rows)) {
    while (extent.begin < extent.end) {
      const std::size_t end = std::min(extent.end, (extent.begin / kBlockBytes + 1) * kBlockBytes);
      fetch_within_block({extent.file, std::exchange(extent.begin, end), end});
    }
  }
}

void ReadAhead::fetch_within_block(Extent extent) {
  std::unique_lock lock(mutex_);
  const std::size_t block = extent.begin / kBlockBytes;
  const std::size_t requests = fits_ ? ++requests_[{extent.file, block}] : 0;
  if (requests > requests_for_a_block_) return;
  if (requests == requests_for_a_block_) {
    extent = {extent.file, block * kBlockBytes,
              std::min((block + 1) * kBlockBytes, extent.file->size())};
    bytes_in_blocks_ += extent.end - extent.begin;
    // All has been asked for, and working out the coming rows would only cost time.
    if (static_cast<double>(bytes_in_blocks_) >= kNearlyAll * file_bytes_) cold_ = false;
  }
  lock.unlock();
  extent.file->fetch(extent.begin, extent.end);
}

}  // namespace stoker
