#include <algorithm>
#include <cstring>

#include "core/text.hpp"
#include "io/input.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

class Utf16Decoder final : public Input {
 public:
  Utf16Decoder(std::unique_ptr<Input> text, bool big_endian, std::string name)
      : text_(std::move(text)), big_endian_(big_endian), name_(std::move(name)) {}

  std::size_t read(std::span<std::byte> buffer) override {
    if (delivered_ == decoded_.size()) decode_more();
    const std::size_t count = std::min(buffer.size(), decoded_.size() - delivered_);
    std::memcpy(buffer.data(), decoded_.data() + delivered_, count);
    delivered_ += count;
    return count;
  }

 private:
  [[nodiscard]] char32_t unit_at(std::string_view bytes, std::size_t at) const {
    const auto high = static_cast<unsigned char>(bytes[at + (big_endian_ ? 0 : 1)]);
    const auto low = static_cast<unsigned char>(bytes[at + (big_endian_ ? 1 : 0)]);
    return high << 8 | low;
  }

  void decode_more() {
    decoded_.clear();
    delivered_ = 0;
    const std::string_view bytes = text_.peek(4);
    if (bytes.size() == 1) {
      throw DataError(formatted(
          "{} is UTF-16 but ends inside a character, so it looks truncated. Copy it again.",
          name_));
    }
    std::size_t at = 0;
    // A pair of surrogates must be seen whole, unless the text ends there.
    while (at + (text_.has_ended() ? 2 : 4) <= bytes.size()) {
      char32_t code = unit_at(bytes, at);
      at += 2;
      if (code >> 10 == 0x36 && at + 2 <= bytes.size() && unit_at(bytes, at) >> 10 == 0x37) {
        code = 0x10000 + ((code & 0x3ff) << 10 | (unit_at(bytes, at) & 0x3ff));
        at += 2;
      }
      append_utf8(decoded_, code >> 11 == 0x1b ? U'\ufffd' : code);
    }
    text_.consume(at);
  }

  BufferedInput text_;
  bool big_endian_;
  std::string name_;
  std::string decoded_;
  std::size_t delivered_ = 0;
};

}  // namespace

std::unique_ptr<Input> decode_utf16(std::unique_ptr<Input> text, bool big_endian,
                                    std::string name) {
  return std::make_unique<Utf16Decoder>(std::move(text), big_endian, std::move(name));
}

}  // namespace stoker
