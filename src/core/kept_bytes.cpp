#include "core/kept_bytes.hpp"

#include <algorithm>
#include <utility>

#include "core/fields.hpp"
#include "core/machine.hpp"
#include "core/messages.hpp"

namespace stoker {

std::byte* KeptBytes::take(std::size_t bytes) {
  constexpr std::size_t kLargestBlock = std::size_t{64} << 20;
  bytes = round_up(bytes, sizeof(double));
  if (bytes > spare_.size()) {
    const std::size_t size = std::max(bytes, std::clamp(taken_, kHugePage, kLargestBlock));
    const std::size_t available = host_memory_available();
    // A block may still be empty while other threads fill the last.
    blocks_.push_back(2 * size <= available ? allocate_huge_pages(size) : nullptr);
    if (!blocks_.back()) {
      throw DeviceError(formatted("cache: {} {} take {}, and only {} of memory is left. {}", count_,
                                  what_, readable_bytes(taken_), readable_bytes(available),
                                  remedy_));
    }
    spare_ = {blocks_.back().get(), size};
  }
  taken_ += bytes;
  ++count_;
  return std::exchange(spare_, spare_.subspan(bytes)).data();
}

}  // namespace stoker
