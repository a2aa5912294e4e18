#pragma once

#include <atomic>

#include "backends/backend.hpp"

namespace stoker {

/// One stream that stands for all those of Batch::use_on. Theirs may be destroyed once a batch has
/// ended, so what they have queued is noted here at that moment.
/// Threading: any thread. Errors: DeviceError.
class SideStreams {
 public:
  explicit SideStreams(Backend& backend) : backend_(backend), stream_(backend.make_stream()) {}

  /// Makes `stream()` wait for what is queued on `reader`, and records that in `done`.
  void join(StreamView reader, Event* done) const {
    backend_.record(done, reader);
    backend_.wait(stream(), done);
    backend_.record(done, stream());
    in_use_ = true;
  }

  [[nodiscard]] bool in_use() const { return in_use_; }
  [[nodiscard]] StreamView stream() const { return stream_.get(); }

 private:
  Backend& backend_;
  Stream stream_;
  mutable std::atomic<bool> in_use_ = false;
};

}  // namespace stoker
