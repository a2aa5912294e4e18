#pragma once

#include <cstdint>
#include <vector>

#include "loader/loader_context.hpp"
#include "loader/slot.hpp"
#include "stoker/reports.hpp"

namespace stoker {

/// Measures on a GPU how long the caller's stream has nothing to do for want of a run. The host's
/// own waits say little there: it can wait while the GPU is busy, and run ahead while it starves.
///
/// Three timed events go into the stream for each run, and nothing ever waits for them:
///
///   asked -- the host waits for the run -- queued -- the stream waits for it -- served
///
/// Errors: DeviceError, except from `report`.
class StallTimer {
 public:
  explicit StallTimer(const LoaderContext& context);

  /// Before the host waits for a run.
  void begin();

  /// In place of `slot.hand_over()`, once the run is queued.
  void hand_over(Slot& slot);

  /// Replaces the waits in `stats` by those that the GPU has got past. Never blocks.
  void report(Stats& stats) noexcept;

 private:
  struct Probe {
    Owned<Event> asked, queued, served;
    std::int64_t skipped_runs = 0;  // just before it, for which no probe was free
  };

  [[nodiscard]] Probe& probe(std::int64_t number) { return probes_[number % std::ssize(probes_)]; }
  void collect();

  const LoaderContext& context_;
  Backend& backend_;
  Owned<Event> origin_;
  Owned<Event> latest_skipped_;
  std::vector<Probe> probes_;  // circular
  std::int64_t collected_ = 0;
  std::int64_t finished_ = 0;
  std::int64_t skipped_runs_ = 0;
  bool measuring_ = false;
  StreamView stream_;  // that is being watched

  // Of the probes collected.
  std::int64_t runs_passed_ = 0;  // skipped ones included
  double seconds_ = 0;
  double host_wait_ = 0;
  double device_wait_ = 0;
};

}  // namespace stoker
