#include "order/length_groups.hpp"

#include <algorithm>

namespace stoker {
namespace {

// Enough that workers, and the reading ahead of them, are seldom at two that share a place.
std::size_t groups_to_keep(std::int64_t group_size) {
  return std::clamp<std::int64_t>((1 << 18) / group_size, 3, 1024);
}

std::uint32_t place_in(std::uint64_t key) { return static_cast<std::uint32_t>(key); }

}  // namespace

LengthGroups::LengthGroups(std::span<const std::int32_t> lengths, std::int64_t group_size)
    : lengths_(lengths), group_size_(group_size), groups_(groups_to_keep(group_size)) {}

template <class Use>
void LengthGroups::with_group(const Run& run, std::int64_t position, const Use& use) {
  const std::int64_t size = run.steps.epoch_size;
  position %= size;
  const std::int64_t number = position / group_size_;
  const std::int64_t start = number * group_size_;
  // Counted on through the epochs, so that the end of one and the start of the next are apart.
  const std::uint64_t count =
      static_cast<std::uint64_t>(run.epoch) * (size / group_size_ + 1) + number;
  Group& group = groups_[count % groups_.size()];
  const std::scoped_lock lock(group.mutex);
  if (group.epoch != run.epoch || group.start != start) {
    group.epoch = -1;
    group.rows.resize(std::min(group_size_, size - start));
    group.keys.resize(group.rows.size());
    run.sampler.rows_from(start, group.rows);
    for (std::size_t i = 0; i < group.rows.size(); ++i) {
      group.keys[i] = static_cast<std::uint64_t>(INT32_MAX - lengths_[group.rows[i]]) << 32 | i;
    }
    std::ranges::sort(group.keys);
    group.epoch = run.epoch;
    group.start = start;
  }
  use(group, std::span(group.keys).subspan(position - start));
}

void LengthGroups::rows_from(const Run& run, std::int64_t first, std::span<std::int64_t> rows) {
  for (std::int64_t done = 0; done < std::ssize(rows);) {
    with_group(run, first + done, [&](const Group& group, std::span<const std::uint64_t> keys) {
      for (const std::uint64_t key : keys.first(std::min(keys.size(), rows.size() - done))) {
        rows[done++] = group.rows[place_in(key)];
      }
    });
  }
}

std::int64_t LengthGroups::drawn_at(const Run& run, std::int64_t position) {
  with_group(run, position, [&](const Group& group, std::span<const std::uint64_t> keys) {
    position = group.start + place_in(keys[0]);
  });
  return position;
}

}  // namespace stoker
