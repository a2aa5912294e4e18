#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace stoker::hdf5 {

/// Some consecutive rows of a set, unpacked.
struct Block {
  std::unique_ptr<std::byte[]> rows;  ///< Null if they are damaged.
  std::string damage;
};

/// The blocks that were used last, of any sets, up to a limit. Threading: any number of threads.
class BlockCache {
 public:
  explicit BlockCache(std::size_t limit) : limit_(limit) {}

  /// The one for the process, so that the limit holds however many files are open. It survives a
  /// fork.
  static BlockCache& shared();

  [[nodiscard]] std::size_t limit() const { return limit_; }

  struct Request {
    const void* owner;
    std::int64_t number;
    std::size_t bytes;
    bool may_evict;  ///< Else the answer is null if the block is absent and there is no room.
  };
  /// Calls `load` if the block is absent. Others that want the same block wait for that call.
  std::shared_ptr<const Block> get(const Request& request, const std::function<Block()>& load);

  /// Drops the blocks of an owner that is going.
  void forget(const void* owner);

 private:
  using Key = std::pair<std::uintptr_t, std::int64_t>;
  struct Entry {
    Key key;
    std::size_t bytes = 0;
    std::mutex loading;
    std::atomic<bool> loaded = false;
    Block block;
  };
  using Entries = std::list<std::shared_ptr<Entry>>;

  std::shared_ptr<Entry> entry_for(const Request& request);
  void drop(Entries::iterator entry);
  void drop_unloaded();

  const std::size_t limit_;
  std::mutex mutex_;  // for what follows
  Entries entries_;   // the last used first
  std::map<Key, Entries::iterator> places_;
  std::size_t bytes_ = 0;
};

}  // namespace stoker::hdf5
