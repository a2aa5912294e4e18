#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "backends/backend.hpp"

namespace stoker {

/// Two pinned buffers for an upload, so that one is filled while the other is on its way.
class DoubleBuffer {
 public:
  DoubleBuffer(Backend& backend, std::size_t bytes)
      : backend_(backend), stream_(backend.make_stream()) {
    for (Half& half : halves_) {
      half = {backend.allocate(MemoryKind::pinned, bytes), backend.make_event()};
    }
  }
  ~DoubleBuffer() { drain(backend_, stream_.get(), halves_[0].sent.get()); }
  DoubleBuffer(const DoubleBuffer&) = delete;
  DoubleBuffer& operator=(const DoubleBuffer&) = delete;

  /// Waits for the other buffer to be free.
  std::byte* next() {
    backend_.record(halves_[0].sent.get(), stream_.get());
    std::swap(halves_[0], halves_[1]);
    backend_.wait_on_host(halves_[0].sent.get());
    return halves_[0].memory.get();
  }

  void send(void* to, const void* from, std::size_t bytes) {
    backend_.copy(to, from, bytes, stream_.get());
  }

  /// Waits until all has arrived.
  void finish() { backend_.finish(stream_.get(), halves_[0].sent.get()); }

 private:
  struct Half {
    Memory memory;
    Owned<Event> sent;
  };

  Backend& backend_;
  Stream stream_;
  std::array<Half, 2> halves_;
};

/// Copies `bytes` to the device, and waits until they have arrived.
inline void upload(Backend& backend, std::byte* to, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  const std::size_t load = std::min(bytes.size(), std::size_t{8} << 20);
  DoubleBuffer buffer(backend, load);
  for (std::size_t done = 0; done < bytes.size(); done += load) {
    const auto part = bytes.subspan(done, std::min(load, bytes.size() - done));
    std::byte* const staged = buffer.next();
    std::ranges::copy(part, staged);
    buffer.send(to + done, staged, part.size());
  }
  buffer.finish();
}

}  // namespace stoker
