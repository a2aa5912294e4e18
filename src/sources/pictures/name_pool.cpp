#include "sources/pictures/name_pool.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace stoker {
namespace {

struct KeyedName {
  std::uint64_t key;
  std::size_t start;
};

// Eight bytes at a time are copied beside each name. Comparing the names where they lie would miss
// the cache at every step in a large folder.
void sort_names(std::span<KeyedName> names, const NamePool& pool, std::size_t alike) {
  for (KeyedName& name : names) {
    const char* next = pool.at(name.start + alike);
    for (std::size_t i = 0; i < sizeof name.key; ++i) {
      name.key = name.key << 8U | static_cast<unsigned char>(*next);
      if (*next != '\0') ++next;
    }
  }
  std::ranges::sort(names, {}, &KeyedName::key);
  while (!names.empty()) {
    const std::uint64_t key = names[0].key;
    const auto differs = [&](const KeyedName& name) { return name.key != key; };
    const std::span tied(names.begin(), std::ranges::find_if(names, differs));
    const bool goes_on = (key & 0xFFU) != 0;
    if (tied.size() > 1 && goes_on) sort_names(tied, pool, alike + sizeof key);
    names = names.subspan(tied.size());
  }
}

}  // namespace

void NamePool::sort(std::span<std::size_t> starts, std::size_t alike) const {
  std::vector<KeyedName> names(starts.size());
  for (std::size_t i = 0; i < starts.size(); ++i) names[i].start = starts[i];
  sort_names(names, *this, alike);
  std::ranges::transform(names, starts.begin(), &KeyedName::start);
}

}  // namespace stoker
