#include "core/huge_pages.hpp"

#include <sys/mman.h>

namespace stoker {

HugePages allocate_huge_pages(std::size_t bytes) {
  const std::size_t mapped = bytes + (bytes >= kHugePage ? kHugePage : 0);
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  void* aligned = start;
  if (std::size_t room = mapped; room > bytes) {
    std::align(kHugePage, bytes, aligned, room);
    madvise(aligned, bytes, MADV_HUGEPAGE);
  }
  return {static_cast<std::byte*>(aligned),
          [start, mapped](std::byte* /*memory*/) { munmap(start, mapped); }};
}

}  // namespace stoker
