#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>

#include "core/messages.hpp"
#include "io/input.hpp"

namespace stoker {
namespace {

class Inflater final : public Input {
 public:
  Inflater(std::unique_ptr<Input> packed, std::string name)
      : packed_(std::move(packed)), name_(std::move(name)) {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~Inflater() override { inflateEnd(&stream_); }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;

  std::size_t read(std::span<std::byte> buffer) override {
    const auto room = static_cast<uInt>(std::min(buffer.size(), kMostAtOnce));
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = room;
    // What came out before a fault is delivered first.
    while (stream_.avail_out == room && fault_.empty()) {
      if (between_members_ && !start_member()) return 0;
      inflate_some();
    }
    if (stream_.avail_out < room) return room - stream_.avail_out;
    throw data_error("{} cannot be unpacked: {}. Copy or download it again.", name_, fault_);
  }

 private:
  static constexpr std::size_t kMostAtOnce = std::size_t{1} << 30;

  void inflate_some() {
    const std::string_view input = packed_.peek(1).substr(0, kMostAtOnce);
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    const int status = ::inflate(&stream_, Z_NO_FLUSH);
    packed_.consume(input.size() - stream_.avail_in);
    between_members_ = status == Z_STREAM_END;
    if (status == Z_BUF_ERROR) {
      fault_ = "the compressed data ends early, so the file looks truncated";
    } else if (status != Z_OK && status != Z_STREAM_END) {
      fault_ = formatted("the compressed data is damaged ({})",
                         stream_.msg != nullptr ? stream_.msg : zError(status));
    }
  }

  // Tapes and some archivers pad a file with zeros. Anything else must be another member.
  bool start_member() {
    for (std::string_view rest = packed_.peek(1); !rest.empty(); rest = packed_.peek(1)) {
      const std::size_t zeros = std::min(rest.find_first_not_of('\0'), rest.size());
      packed_.consume(zeros);
      if (zeros < rest.size()) return inflateReset(&stream_) == Z_OK;
    }
    return false;
  }

  BufferedInput packed_;
  std::string name_;
  z_stream stream_{};
  bool between_members_ = false;
  std::string fault_;
};

}  // namespace

std::unique_ptr<Input> gunzip(std::unique_ptr<Input> packed, std::string name) {
  return std::make_unique<Inflater>(std::move(packed), std::move(name));
}

}  // namespace stoker
