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

void LateBackend::launch(StreamView stream, std::function<void()> work) {
  const Lock lock(mutex_);
  queue_of(stream).work.push_back(std::move(work));
}

void LateBackend::synchronize(StreamView stream) {
  const Lock lock(mutex_);
  reach({&queue_of(stream), queue_of(stream).work.size()});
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

void LateBackend::copy(void* to, const void* from, std::size_t bytes, StreamView stream) {
  const Lock lock = enter();
  queue_of(stream).work.emplace_back([=] { std::memcpy(to, from, bytes); });
}

void LateBackend::assemble(const AssembleJob& job, StreamView stream) {
  const Lock lock = enter();
  queue_of(stream).work.emplace_back([job] { assemble_on_host(job); });
}

void LateBackend::record(Event* event, StreamView stream) {
  const Lock lock = enter();
  *reinterpret_cast<Mark*>(event) = {&queue_of(stream), queue_of(stream).work.size()};
}

void LateBackend::wait(StreamView stream, Event* event) {
  const Lock lock = enter();
  queue_of(stream).work.emplace_back([mark = *reinterpret_cast<Mark*>(event)] { reach(mark); });
}

void LateBackend::wait_on_host(Event* event) {
  const Lock lock = enter();
  reach(*reinterpret_cast<Mark*>(event));
}

}  // namespace stoker::test
