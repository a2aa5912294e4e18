#include "io/input_file.hpp"

#include <algorithm>
#include <utility>

#include "core/messages.hpp"
#include "core/text.hpp"

namespace stoker {

InputFile::InputFile(const std::filesystem::path& path, Gzip gzip)
    : file_(std::make_shared<File>(File::open(path))),
      input_(std::make_unique<BufferedInput>(file_)) {
  gzip_ = gzip == Gzip::unpack && input_->peek(3).starts_with("\x1f\x8b\x08");
  if (gzip_) input_ = std::make_unique<BufferedInput>(gunzip(std::move(input_), name()));
  if (input_->peek(1).empty()) {
    throw data_error("{} is empty. Check that whatever wrote it finished.", name());
  }
}

void InputFile::decode_from(const Encoding& encoding) {
  input_ = std::make_unique<BufferedInput>(decode(std::move(input_), encoding, name()));
  must_be_utf8_ = encoding.is_utf8();
  decoded_ = !must_be_utf8_;
}

bool InputFile::await(std::size_t count) {
  if (input_->peek(0).size() >= count) return true;
  file_->deadline = guess_by_;
  bool arrived = true;
  try {
    static_cast<void>(input_->peek(count));
  } catch (const File::Late&) {
    arrived = false;
  }
  file_->deadline.reset();
  return arrived;
}

std::string_view InputFile::head() {
  while (!await(kHeadBytes)) {
    const std::string_view text = input_->peek(0);
    const bool is_text = text.find('\0') == std::string_view::npos;
    if (is_text && std::cmp_greater_equal(std::ranges::count(text, '\n'), kFewestLines)) break;
    static_cast<void>(input_->peek(text.size() + 1));
  }
  return input_->peek(0).substr(0, kHeadBytes);
}

SharedBytes InputFile::whole(const Progress& progress) {
  if (!is_plain()) return spool(*input_, progress);
  SharedBytes mapped = map_file(*file_);
  // The decoder says where the bad bytes are.
  return must_be_utf8_ && !is_utf8(as_text(mapped.bytes)) ? spool(*input_, progress) : mapped;
}

SharedBytes InputFile::exactly(std::size_t size, std::string_view header) {
  if (is_plain()) {
    SharedBytes mapped = map_file(*file_);
    require_size(mapped.bytes.size(), size, name(), header);
    return mapped;
  }
  if (can_reopen() && size / kMaxDeflateRatio > size_on_disk()) {
    throw data_error(
        "{} has {} bytes, which cannot unpack to the {} that its header ({}) implies. The file "
        "looks truncated or damaged; copy it again.",
        name(), size_on_disk(), size, header);
  }
  return unpack_exactly(*input_, size, name(), header);
}

SharedBytes unpack_exactly(Input& input, std::size_t size, std::string_view name,
                           std::string_view header) {
  // Asking for one byte more reaches the end, where the checksum is verified.
  const std::shared_ptr<std::byte> memory = reserve_memory(size + 1, name);
  std::size_t found = 0;
  while (found <= size) {
    const std::size_t count = input.read({memory.get() + found, size + 1 - found});
    if (count == 0) break;
    found += count;
  }
  require_size(found, size, name, header);
  return {{memory.get(), size}, memory};
}

void require_size(std::size_t found, std::size_t implied, std::string_view name,
                  std::string_view header) {
  if (found == implied) return;
  throw data_error("{} has {} bytes{}, but its header ({}) implies {}. {}", name, found,
                   found > implied ? " or more" : "", header, implied,
                   found < implied ? "The file looks truncated; copy it again."
                                   : "Check the program that wrote it.");
}

}  // namespace stoker
