#include <unistd.h>

#include <cstring>
#include <memory>

#include "backends/backend.hpp"
#include "backends/cpu/assemble.hpp"
#include "core/machine.hpp"
#include "core/messages.hpp"

namespace stoker {
namespace {

// Work is done at once, on the calling thread, so there is nothing for streams or events to order.
class CpuBackend final : public Backend {
 public:
  Device device() const override { return Device::cpu(); }
  bool is_host() const override { return true; }
  bool shares_host_memory() const override { return true; }

  MemoryInfo memory_info() override {
    // What the kernel calls free leaves out the page cache, which it would give up.
    return {host_memory_allowed(),
            static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
  }

  Memory allocate(MemoryKind /*kind*/, std::size_t bytes) override {
    if (Memory memory = allocate_huge_pages(bytes)) return memory;
    throw OutOfMemory(
        formatted("cannot allocate {} of host memory. Lower {} or {}, or stream the data.",
                  readable_bytes(bytes), Option("batch_size"), Option("depth")));
  }

  void copy(void* to, const void* from, std::size_t bytes, StreamView /*stream*/) override {
    std::memcpy(to, from, bytes);
  }

  void assemble(const AssembleJob& job, StreamView /*stream*/) override { assemble_on_host(job); }

  Stream make_stream() override { return nullptr; }
  Owned<Event> make_event() override { return nullptr; }
  Owned<Event> make_timed_event() override { return nullptr; }
  std::optional<double> seconds_between(Event* /*from*/, Event* /*to*/) override { return 0; }
  void adopt_thread() noexcept override {}
  StreamView accept(StreamView /*stream*/) override { return {}; }
  bool is_capturing(StreamView /*stream*/) override { return false; }
  void record(Event* /*event*/, StreamView /*stream*/) override {}
  void wait(StreamView /*stream*/, Event* /*event*/) override {}
  void wait_on_host(Event* /*event*/) override {}
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace stoker
