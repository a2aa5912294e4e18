#include "support/late_backend.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "backends/cpu/assemble.hpp"

namespace stoker::test {

LateBackend::Lock LateBackend::enter() {
  Lock lock(mutex_);
  if (++calls == failing_call) throw DeviceError("an injected failure");
  return lock;
}

LateBackend::Queue& LateBackend::queue_of(StreamView stream) {
  return stream.get() != nullptr ? *reinterpret_cast<Queue*>(stream.get()) : queues_.front();
}

void LateBackend::forget_object() {
  const Lock lock(mutex_);
  --live_objects;
}

void LateBackend::reach(Mark mark) {
  while (mark.queue != nullptr && mark.queue->done < mark.count) {
    mark.queue->work[mark.queue->done++]();
  }
}

LateBackend::Mark LateBackend::end_of(StreamView stream) {
  Queue& queue = queue_of(stream);
  return {&queue, queue.work.size(), std::max(queue.busy_until, host_time_)};
}

void LateBackend::push(StreamView stream, std::function<void()> work, double seconds) {
  queue_of(stream).busy_until = end_of(stream).time + seconds;
  queue_of(stream).work.push_back(std::move(work));
}

void LateBackend::wait_until(Mark mark) {
  reach(mark);
  host_time_ = std::max(host_time_, mark.time);
}

void LateBackend::launch(StreamView stream, std::function<void()> work, double seconds) {
  const Lock lock(mutex_);
  push(stream, std::move(work), seconds);
}

void LateBackend::synchronize(StreamView stream) {
  const Lock lock(mutex_);
  wait_until(end_of(stream));
}

void LateBackend::spend_on_host(double seconds) {
  const Lock lock(mutex_);
  host_time_ += seconds;
}

Memory LateBackend::allocate(MemoryKind kind, std::size_t bytes) {
  const Lock lock = enter();
  const std::size_t counted = kind == MemoryKind::device ? bytes : 0;
  if (device_bytes + counted > really_free) throw OutOfMemory("out of memory");
  device_bytes += counted;
  peak_device_bytes = std::max(peak_device_bytes, device_bytes);
  ++live_objects;
  auto* start = static_cast<std::byte*>(operator new (bytes, std::align_val_t{256}));
  std::memset(start, 0xff, bytes);
  return {start, [this, counted](std::byte* memory) {
            operator delete (memory, std::align_val_t{256});
            const Lock inner(mutex_);
            --live_objects;
            device_bytes -= counted;
          }};
}

Stream LateBackend::make_stream() {
  const Lock lock = enter();
  ++live_objects;
  return {reinterpret_cast<CUstream_st*>(&queues_.emplace_back()),
          [this](CUstream_st* /*stream*/) { forget_object(); }};
}

Owned<Event> LateBackend::make_event() {
  const Lock lock = enter();
  ++live_objects;
  return {reinterpret_cast<Event*>(&marks_.emplace_back()),
          [this](Event* /*event*/) { forget_object(); }};
}

std::optional<double> LateBackend::seconds_between(Event* from, Event* to) {
  const Lock lock = enter();
  const double end = reinterpret_cast<Mark*>(to)->time;
  if (end > host_time_) return std::nullopt;
  return end - reinterpret_cast<Mark*>(from)->time;
}

// Copies take turns on one bus.
void LateBackend::copy(void* to, const void* from, std::size_t bytes, StreamView stream) {
  const Lock lock = enter();
  const double asked = end_of(stream).time;
  latest_copy_start = copies++ == 0 ? asked : std::max(asked, latest_copy_start + copy_seconds);
  push(
      stream, [=] { std::memcpy(to, from, bytes); }, latest_copy_start + copy_seconds - asked);
}

void LateBackend::assemble(const AssembleJob& job, StreamView stream) {
  const Lock lock = enter();
  host_time_ += launch_seconds;
  push(
      stream, [job] { assemble_on_host(job); }, kernel_seconds);
}

void LateBackend::record(Event* event, StreamView stream) {
  const Lock lock = enter();
  *reinterpret_cast<Mark*>(event) = end_of(stream);
}

void LateBackend::wait(StreamView stream, Event* event) {
  const Lock lock = enter();
  const Mark mark = *reinterpret_cast<Mark*>(event);
  push(
      stream, [mark] { reach(mark); }, std::max(0.0, mark.time - end_of(stream).time));
}

void LateBackend::wait_on_host(Event* event) {
  const Lock lock = enter();
  wait_until(*reinterpret_cast<Mark*>(event));
}

}  // namespace stoker::test
