#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <numeric>

#include "core/row_source.hpp"
#include "stoker/reports.hpp"

namespace stoker {

/// How the rows of a source will be gone through.
enum class Pass { scattered, in_stretches, in_order };

/// What some rows of a source, taken at random, show of its files.
struct FileSurvey {
  FileAccess access = FileAccess::none;
  Pass pass = Pass::scattered;  ///< As it is in the files, which views may have changed.
  std::size_t row_bytes = 1;    ///< Of the pages that one row touches in such a pass.

  [[nodiscard]] bool is_cold() const {
    return access == FileAccess::read_ahead || access == FileAccess::rows_only;
  }
  /// Going through files that fit, the kernel's own reading ahead takes less of the CPU.
  [[nodiscard]] bool needs_asking() const {
    return is_cold() && !(access == FileAccess::read_ahead && pass == Pass::in_order);
  }
};

FileSurvey survey_files(const RowSource& source, Pass pass);

/// Asks the disk for rows well before they are read, so that its queue is deep and no read makes
/// the kernel fetch pages around its own. It gives the kernel no advice, which would bind all who
/// share a mapping. Threading: any number of threads at once.
class ReadAhead {
 public:
  /// Stays `rows_ahead` rows ahead, within what is worth having. `source` must outlive it.
  ReadAhead(const RowSource& source, FileSurvey survey, std::int64_t rows_ahead = 0);

  /// Call this before reading the samples [first, first + count) of a sequence, of which `lead`
  /// came before its sample 0. `rows_at(first, room)` writes the rows of the samples from `first`
  /// on to `room`, and returns those that are to be read.
  template <class RowsAt>
  void before_reading(std::int64_t first, std::int64_t count, std::int64_t lead,
                      const RowsAt& rows_at) {
    if (!cold_) return;
    const auto fetch_from = [&](std::int64_t start) {
      std::array<std::int64_t, kMaxRowsPerRead> room;
      for (std::int64_t done = 0; done < count; done += std::ssize(room)) {
        fetch(
            rows_at(start + done, std::span(room).first(std::min(count - done, std::ssize(room)))));
      }
    };
    if (lead + first < ahead_) fetch_from(first);  // no earlier call was for these
    fetch_from(first + ahead_);
  }
  /// The same for a pass over the rows [0, end) in order.
  void before_reading_in_order(std::int64_t first, std::int64_t count, std::int64_t end) {
    before_reading(first, count, 0, [end](std::int64_t row, std::span<std::int64_t> room) {
      std::iota(room.begin(), room.end(), row);
      return room.first(std::clamp<std::int64_t>(end - row, 0, std::ssize(room)));
    });
  }

  /// Between epochs, in which the files may have come into memory or left it.
  void survey_again();

 private:
  void fetch(RowNumbers rows);
  /// Fetches the whole block instead, if that pays, and nothing if it has done so.
  void fetch_within_block(Extent extent);

  const RowSource& source_;
  const FileSurvey first_survey_;
  const double file_bytes_;
  std::int64_t ahead_;
  std::size_t requests_for_a_block_;
  std::atomic<bool> cold_;

  std::mutex mutex_;  // for what follows
  bool fits_;
  std::size_t bytes_in_blocks_ = 0;
  std::map<std::pair<const StoredFile*, std::size_t>, std::size_t> requests_;  // by block
};

}  // namespace stoker
