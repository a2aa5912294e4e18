#include "loader/stall_timer.hpp"

#include <algorithm>
#include <utility>

namespace stoker {

// A host that streams is at most two laps ahead, so each of its runs has a probe. One with resident
// rows may be any way ahead. The runs that it skips were queued in time, and are taken to have
// waited for the kernel as long as the others did.
StallTimer::StallTimer(const LoaderContext& context)
    : context_(context),
      backend_(*context.backend),
      origin_(backend_.make_timed_event()),
      latest_skipped_(backend_.make_timed_event()),
      probes_(2 * context.memory_plan.slot_count + 2),
      stream_(context.stream) {
  for (Probe& each : probes_) {
    each = {backend_.make_timed_event(), backend_.make_timed_event(), backend_.make_timed_event()};
  }
}

void StallTimer::begin() {
  measuring_ = false;
  if (finished_ - collected_ == std::ssize(probes_)) collect();
  if (finished_ - collected_ == std::ssize(probes_)) return;
  if (finished_ == 0) backend_.record(origin_.get(), context_.stream);
  Event* const asked = probe(finished_).asked.get();
  // With readers on several streams, the GPU is out of work only when all of them are.
  if (const SideStreams& side = context_.side_streams; side.in_use()) {
    stream_ = side.stream();
    side.join(context_.stream, asked);
  } else {
    stream_ = context_.stream;
    backend_.record(asked, stream_);
  }
  measuring_ = true;
}

void StallTimer::hand_over(Slot& slot) {
  if (slot.is_handed_over()) return;
  if (!std::exchange(measuring_, false)) {
    slot.hand_over();
    backend_.record(latest_skipped_.get(), stream_);
    ++skipped_runs_;
    return;
  }
  Probe& current = probe(finished_);
  backend_.record(current.queued.get(), stream_);
  slot.hand_over();
  if (stream_ != context_.stream) slot.make_ready_on(stream_);
  backend_.record(current.served.get(), stream_);
  current.skipped_runs = std::exchange(skipped_runs_, 0);
  ++finished_;
}

void StallTimer::collect() {
  for (; collected_ < finished_; ++collected_) {
    const Probe& oldest = probe(collected_);
    const auto since_origin = backend_.seconds_between(origin_.get(), oldest.served.get());
    if (!since_origin) return;
    const auto between = [&](const Owned<Event>& from, const Owned<Event>& to) {
      return backend_.seconds_between(from.get(), to.get()).value_or(0);
    };
    host_wait_ += between(oldest.asked, oldest.queued);
    device_wait_ += between(oldest.queued, oldest.served);
    seconds_ = *since_origin;
    runs_passed_ += 1 + oldest.skipped_runs;
  }
}

void StallTimer::report(Stats& stats) noexcept {
  std::optional<double> until_latest;
  try {
    collect();
    if (skipped_runs_ > 0 && finished_ > 0) {
      until_latest = backend_.seconds_between(origin_.get(), latest_skipped_.get());
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): next() reports a failed GPU
  }
  const auto runs = static_cast<double>(runs_passed_ + (until_latest ? skipped_runs_ : 0));
  const double device_wait =
      collected_ > 0 ? device_wait_ * runs / static_cast<double>(collected_) : 0;
  const bool copies = context_.memory_plan.slot.copied;
  stats.seconds = std::max({stats.seconds, seconds_, until_latest.value_or(0)});
  stats.reading_wait_seconds = host_wait_ + (copies ? 0 : device_wait);
  stats.copying_wait_seconds = copies ? device_wait : 0;
}

}  // namespace stoker
