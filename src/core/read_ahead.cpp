#include "core/read_ahead.hpp"

#include <unistd.h>

#include <chrono>
#include <random>

#include "core/machine.hpp"

namespace stoker {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;
constexpr std::size_t kBlockBytes = 2 * kMebibyte;
// Files up to this size stay in memory once they are there, and are read whole in a moment.
constexpr double kSmallFiles = 256 * kMebibyte;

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

FileSurvey survey_files(const RowSource& source, bool in_order) {
  constexpr std::int64_t kPlaces = 32;
  if (!source.size()) return {FileAccess::stream};
  const double file_bytes = source.storage().bytes;
  const std::int64_t size = *source.size();
  if (file_bytes == 0 || size == 0) return {};

  // Looking at a page may fetch it, so no two surveys look at the same ones.
  std::minstd_rand random(std::chrono::steady_clock::now().time_since_epoch().count());
  std::vector<std::int64_t> rows(std::min<std::int64_t>(in_order ? 32 : 1, size));
  std::size_t touched = 0;
  std::size_t probes = 0;
  std::size_t absent = 0;
  for (std::int64_t place = 0; place < kPlaces; ++place) {
    std::uniform_int_distribution<std::int64_t> start(0, size - std::ssize(rows));
    std::iota(rows.begin(), rows.end(), start(random));
    const Extents pages = pages_of(source, rows);
    for (const Extent& extent : pages) touched += extent.end - extent.begin;
    if (pages.empty()) continue;
    const Extent& probed = pages[random() % pages.size()];
    ++probes;
    if (!probed.file->is_cached(probed.begin)) ++absent;
  }

  FileSurvey survey{FileAccess::cached, in_order, touched / (kPlaces * rows.size()) + 1};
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
      cold_(survey.is_cold()),
      fits_(survey.access == FileAccess::read_ahead) {
  // A block takes as long as about 130 small requests. Nobody knows whether the epoch will be
  // finished, so a block is fetched once it has cost a third of that; or at once, if the epoch
  // covers small files.
  constexpr std::size_t kRequestsForABlock = 48;
  const double epoch_bytes =
      static_cast<double>(survey.row_bytes) * static_cast<double>(source.size().value_or(0));
  const bool at_once = file_bytes_ <= kSmallFiles && epoch_bytes >= file_bytes_;
  requests_for_a_block_ = at_once ? 1 : kRequestsForABlock;
}

void ReadAhead::survey_again() {
  if (!cold_ && file_bytes_ <= kSmallFiles) return;
  const FileSurvey survey = survey_files(source_, first_survey_.in_order);
  const std::scoped_lock lock(mutex_);
  requests_.clear();
  fits_ = survey.access == FileAccess::read_ahead;
  cold_ = survey.is_cold();
}

void ReadAhead::fetch(RowNumbers rows) {
  if (rows.empty()) return;
  for (Extent extent : pages_of(source_, rows)) {
    if (widen(extent)) extent.file->fetch(extent.begin, extent.end);
  }
}

bool ReadAhead::widen(Extent& extent) {
  const std::scoped_lock lock(mutex_);
  if (!fits_) return true;
  const std::size_t block = extent.begin / kBlockBytes;
  const std::size_t block_end = (block + 1) * kBlockBytes;
  const std::size_t requests = ++requests_[{extent.file, block}];
  if (requests == requests_for_a_block_) {
    extent = {extent.file, block * kBlockBytes, std::max(extent.end, block_end)};
  } else if (requests > requests_for_a_block_) {
    extent.begin = block_end;
  }
  return extent.begin < extent.end;
}

}  // namespace stoker
