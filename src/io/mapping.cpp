#include "io/mapping.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "core/messages.hpp"

namespace stoker {
namespace {

std::shared_ptr<std::byte> own_mapping(void* start, std::size_t bytes) {
  return {static_cast<std::byte*>(start), [bytes](std::byte* memory) { munmap(memory, bytes); }};
}

void advise(std::span<const std::byte> bytes, int advice) {
  if (bytes.empty()) return;
  const std::size_t into_page =
      reinterpret_cast<std::uintptr_t>(bytes.data()) % sysconf(_SC_PAGESIZE);
  madvise(const_cast<std::byte*>(bytes.data()) - into_page, bytes.size() + into_page, advice);
}

}  // namespace

SharedBytes map_file(const File& file) {
  const std::size_t size = file.size();
  if (size == 0) return {};
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (start == MAP_FAILED) throw_system_error("map", file.name(), errno);
  return {{static_cast<const std::byte*>(start), size}, own_mapping(start, size)};
}

std::shared_ptr<std::byte> reserve_memory(std::size_t bytes, std::string_view purpose) {
  bytes = std::max<std::size_t>(bytes, 1);
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    throw_system_error(formatted("find {} of memory to unpack", readable_bytes(bytes)), purpose,
                       errno);
  }
  madvise(start, bytes, MADV_HUGEPAGE);
  return own_mapping(start, bytes);
}

void advise_pages(std::span<const std::byte> bytes, Access access) {
  advise(bytes, access == Access::scattered ? MADV_RANDOM : MADV_SEQUENTIAL);
}

void prefetch_pages(std::span<const std::byte> bytes) { advise(bytes, MADV_WILLNEED); }

bool is_in_memory(std::span<const std::byte> bytes) {
  constexpr std::size_t kSamples = 32;
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  std::size_t absent = 0;
  for (std::size_t i = 0; i < kSamples && !bytes.empty(); ++i) {
    const std::byte* at = bytes.data() + bytes.size() / kSamples * i;
    at -= reinterpret_cast<std::uintptr_t>(at) % page;
    unsigned char state = 1;
    mincore(const_cast<std::byte*>(at), 1, &state);
    if ((state & 1) == 0) ++absent;
  }
  return absent <= kSamples / 8;
}

}  // namespace stoker
