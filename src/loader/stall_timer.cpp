#include "loader/stall_timer.hpp"

#include <algorithm>
#include <utility>

namespace stoker {

// A host that streams is at most two laps ahead, so each of its runs has a probe. One with resident
// rows may be any way ahead, but its runs are all alike.
StallTimer::StallTimer(const Workshop& workshop)
    : workshop_(workshop),
      backend_(*workshop.backend),
      origin_(backend_.make_timed_event()),
      probes_(2 * workshop.blueprint.slot_count + 2) {
  for (Probe& each : probes_) {
    each = {backend_.make_timed_event(), backend_.make_timed_event(), backend_.make_timed_event()};
  }
}

void StallTimer::begin() {
  measuring_ = false;
  if (finished_ - collected_ == std::ssize(probes_)) collect();
  if (finished_ - collected_ == std::ssize(probes_)) return;
  if (finished_ == 0) backend_.record(origin_.get(), workshop_.stream);
  Event* const asked = probe(finished_).asked.get();
  // With readers on several streams, the GPU is out of work only when all of them are.
  if (const SideReaders& side = workshop_.side_readers; side.in_use()) {
    stream_ = side.stream();
    side.join(workshop_.stream, asked);
  } else {
    stream_ = workshop_.stream;
    backend_.record(asked, stream_);
  }
  measuring_ = true;
}

void StallTimer::hand_over(Slot& slot) {
  if (slot.is_handed_over()) return;
  if (!std::exchange(measuring_, false)) {
    slot.hand_over();
    ++unmeasured_runs_;
    return;
  }
  Probe& current = probe(finished_);
  backend_.record(current.queued.get(), stream_);
  slot.hand_over();
  if (stream_ != workshop_.stream) slot.make_ready_on(stream_);
  backend_.record(current.served.get(), stream_);
  current.runs = 1 + std::exchange(unmeasured_runs_, 0);
  ++finished_;
}

void StallTimer::collect() {
  for (; collected_ < finished_; ++collected_) {
    const Probe& oldest = probe(collected_);
    const auto since_origin = backend_.seconds_between(origin_.get(), oldest.served.get());
    if (!since_origin) return;
    const auto for_all_runs = [&](const Owned<Event>& from, const Owned<Event>& to) {
      return static_cast<double>(oldest.runs) *
             backend_.seconds_between(from.get(), to.get()).value_or(0);
    };
    const double for_host = for_all_runs(oldest.asked, oldest.queued);
    const double for_device = for_all_runs(oldest.queued, oldest.served);
    const bool copies = workshop_.blueprint.slot.copied;
    totals_.seconds = *since_origin;
    totals_.reading_wait_seconds += for_host + (copies ? 0 : for_device);
    totals_.copying_wait_seconds += copies ? for_device : 0;
  }
}

void StallTimer::report(Stats& stats) noexcept {
  try {
    collect();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): next() reports a failed GPU
  }
  stats.seconds = std::max(stats.seconds, totals_.seconds);
  stats.reading_wait_seconds = totals_.reading_wait_seconds;
  stats.copying_wait_seconds = totals_.copying_wait_seconds;
}

}  // namespace stoker
