#include "io/input.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/messages.hpp"
#include "core/text.hpp"

namespace stoker {
namespace {

constexpr std::size_t kReadBytes = std::size_t{128} << 10;
constexpr std::size_t kFirstReadBytes = std::size_t{8} << 10;

}  // namespace

std::string_view BufferedInput::peek(std::size_t count) {
  while (end_ - begin_ < count && !ended_) {
    make_room();
    // A look at the header should not make the kernel read far into a file that is then mapped.
    const std::size_t most = end_ == 0 ? kFirstReadBytes : capacity_ - end_;
    const std::size_t added = source_->read({buffer_.get() + end_, most});
    end_ += added;
    ended_ = added == 0;
  }
  return as_text({buffer_.get() + begin_, end_ - begin_});
}

// What is kept moves so that it ends on a cache line: on some CPUs the kernel copies to other
// addresses several times more slowly.
void BufferedInput::make_room() {
  if (capacity_ - end_ >= kReadBytes / 2) return;
  const std::size_t kept = end_ - begin_;
  const std::size_t end = (kept + 63) / 64 * 64;
  const std::shared_ptr<std::byte> old = buffer_;
  if (capacity_ < end + kReadBytes) {
    buffer_ = reserve_memory(2 * (end + kReadBytes), "a line of input");
    capacity_ = 2 * (end + kReadBytes);
  }
  if (kept > 0) std::memmove(buffer_.get() + end - kept, old.get() + begin_, kept);
  begin_ = end - kept;
  end_ = end;
}

std::size_t BufferedInput::read(std::span<std::byte> buffer) {
  if (begin_ == end_) return ended_ ? 0 : source_->read(buffer);
  const std::size_t count = std::min(buffer.size(), end_ - begin_);
  std::memcpy(buffer.data(), buffer_.get() + begin_, count);
  begin_ += count;
  return count;
}

SharedBytes spool(Input& input, const Progress& progress) {
  const char* folder = std::getenv("TMPDIR");
  const File file = File::create_nameless(folder != nullptr && *folder != 0 ? folder : "/tmp");
  const std::shared_ptr<std::byte> buffer = reserve_memory(kReadBytes, file.name());
  while (const std::size_t count = input.read({buffer.get(), kReadBytes})) {
    file.write({buffer.get(), count});
    if (progress) progress(0, 0);
  }
  return map_file(file);
}

}  // namespace stoker
