#include "sources/hdf5/block_cache.hpp"

#include <pthread.h>

#include <algorithm>

#include "core/machine.hpp"

namespace stoker::hdf5 {

BlockCache& BlockCache::shared() {
  static constexpr std::size_t kMostBytes = std::size_t{1} << 30;
  // Never destroyed, since a static Dataset may go later than it would.
  static BlockCache* cache = nullptr;
  static std::once_flag made;
  std::call_once(made, [] {
    cache = new BlockCache(std::min(kMostBytes, host_memory_allowed() / 8));
    pthread_atfork([] { cache->mutex_.lock(); }, [] { cache->mutex_.unlock(); },
                   [] {
                     cache->drop_unloaded();  // the child has no thread that would finish them
                     cache->mutex_.unlock();
                   });
  });
  return *cache;
}

std::shared_ptr<const Block> BlockCache::get(const Request& request,
                                             const std::function<Block()>& load) {
  const std::shared_ptr<Entry> entry = entry_for(request);
  if (!entry) return nullptr;
  if (!entry->loaded) {
    const std::scoped_lock lock(entry->loading);
    if (!entry->loaded) entry->block = load();
    entry->loaded = true;
  }
  return {entry, &entry->block};
}

void BlockCache::forget(const void* owner) {
  const Key first(reinterpret_cast<std::uintptr_t>(owner), 0);
  const std::scoped_lock lock(mutex_);
  auto place = places_.lower_bound(first);
  while (place != places_.end() && place->first.first == first.first) drop((place++)->second);
}

std::shared_ptr<BlockCache::Entry> BlockCache::entry_for(const Request& request) {
  constexpr std::size_t kBookkeepingBytes = 320;
  const Key key(reinterpret_cast<std::uintptr_t>(request.owner), request.number);
  const std::scoped_lock lock(mutex_);
  if (const auto place = places_.find(key); place != places_.end()) {
    entries_.splice(entries_.begin(), entries_, place->second);
    return entries_.front();
  }
  const std::size_t bytes = request.bytes + kBookkeepingBytes;
  if (bytes_ + bytes > limit_ && !request.may_evict) return nullptr;
  while (bytes_ + bytes > limit_ && !entries_.empty()) drop(std::prev(entries_.end()));

  Entries added = {std::make_shared<Entry>()};
  added.front()->key = key;
  added.front()->bytes = bytes;
  places_.emplace(key, added.begin());
  entries_.splice(entries_.begin(), added);
  bytes_ += bytes;
  return entries_.front();
}

void BlockCache::drop(Entries::iterator entry) {
  bytes_ -= (*entry)->bytes;
  places_.erase((*entry)->key);
  entries_.erase(entry);
}

void BlockCache::drop_unloaded() {
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    if (!(*entry)->loaded) drop(entry);
  }
}

}  // namespace stoker::hdf5
