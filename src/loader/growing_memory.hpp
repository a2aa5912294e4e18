#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "loader/loader_context.hpp"

namespace stoker {

/// A slot's memory for what differs in size from run to run. It grows by another block. It frees
/// blocks only when it has over its share of the limit, since on a GPU that waits for the caller's
/// work.
/// Threading: `take` from any number of threads at once.
class GrowingMemory {
 public:
  /// The same bytes, as the host writes them and as the device reads them.
  struct Room {
    std::byte* host;
    std::byte* device;
  };

  /// It starts with `bytes`, which the ring has counted. `pinned` and `copied` are as SlotLayout's.
  /// `await_readers` blocks until earlier runs are no longer read. Throws OutOfMemory.
  GrowingMemory(const LoaderContext& context, std::size_t bytes, bool pinned, bool copied,
                std::function<void()> await_readers);

  /// As aligned as all sizes that are taken. Throws DeviceError if it cannot grow.
  [[nodiscard]] Room take(std::size_t bytes);
  void clear();

  /// Queues the copies of what has been taken, if the device has a twin of it.
  void send(StreamView stream) const;

 private:
  struct Block {
    Memory device;
    Memory pinned;
    std::size_t size;
    std::size_t used = 0;
  };

  void add_block(std::size_t size);
  Block& grow(std::size_t bytes);
  void free_unused();
  [[nodiscard]] std::size_t share() const;

  const LoaderContext& context_;
  bool pinned_;
  bool on_device_;
  std::function<void()> await_readers_;
  std::size_t planned_;  // the size of the first block, which stays
  std::mutex mutex_;
  std::vector<Block> blocks_;
  std::size_t grown_ = 0;  // the size of the others
  bool is_clear_ = true;
};

}  // namespace stoker
