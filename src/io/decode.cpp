#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "core/messages.hpp"
#include "core/text.hpp"
#include "io/input.hpp"

namespace stoker {
namespace {

using Converter = std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)>;

Converter converter_from(const std::string& encoding) {
  // To iconv, no name means the locale's encoding, and a suffix such as //IGNORE hides bad bytes.
  const bool is_name = !encoding.empty() && std::ranges::all_of(encoding, [](char letter) {
    return letter >= '-' && letter <= 'z' && letter != '/';
  });
  if (is_name) {
    iconv_t opened = iconv_open("UTF-8", encoding == "latin-1" ? "ISO-8859-1" : encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(opened) != -1) return {opened, iconv_close};
  }
  throw option_error(
      "{} is {}. Give a name that `iconv -l` lists, such as utf-8, utf-16le or cp1252.",
      Option("encoding"), in_quotes(encoding));
}

class Decoder final : public Input {
 public:
  Decoder(std::unique_ptr<BufferedInput> text, Encoding encoding, std::string name)
      : text_(std::move(text)), encoding_(std::move(encoding)), name_(std::move(name)) {}

  // What came before a fault is delivered first.
  std::size_t read(std::span<std::byte> buffer) override {
    for (std::size_t wanted = 1;;) {
      const std::string_view text = text_->peek(wanted).substr(0, buffer.size());
      char* in = const_cast<char*>(text.data());
      char* out = reinterpret_cast<char*>(buffer.data());
      std::size_t left = text.size();
      std::size_t room = buffer.size();
      if (encoding_.is_utf8() && is_utf8(text)) {
        std::ranges::copy(text, out);
        room -= std::exchange(left, 0);
      } else {
        iconv(converter_.get(), text.empty() ? nullptr : &in, &left, &out, &room);
      }
      const bool cut_short = errno == EINVAL;
      consume(text.size() - left);
      const std::string_view made = as_text(buffer.first(buffer.size() - room));
      line_ += std::ranges::count(made, '\n');
      if (!made.empty() || text.empty()) return made.size();
      if (left > 0 && (!cut_short || text_->has_ended())) {
        return replace_or_refuse(text.substr(text.size() - left), cut_short, buffer);
      }
      wanted = left + 1;
    }
  }

 private:
  void consume(std::size_t count) {
    text_->consume(count);
    offset_ += count;
  }

  std::size_t replace_or_refuse(std::string_view bad, bool cut_short, std::span<std::byte> buffer) {
    // Windows lets half of a surrogate pair stand alone.
    if (encoding_.guessed && encoding_.name.starts_with("utf-16") && bad.size() >= 2) {
      consume(2);
      return std::ranges::copy(as_bytes("\ufffd"), buffer.begin()).out - buffer.begin();
    }
    throw data_error("{}, line {}: {} at byte {} is not {}. {}", name_, line_,
                     in_quotes(bad.substr(0, 4)), offset_, encoding_.name,
                     cut_short
                         ? "The text ends inside a character, so it looks truncated. Copy it again."
                         : formatted("Set {} to what the file is written in.", Option("encoding")));
  }

  std::unique_ptr<BufferedInput> text_;
  Encoding encoding_;
  std::string name_;
  Converter converter_ = converter_from(encoding_.name);
  std::size_t offset_ = 0;
  std::int64_t line_ = 1;
};

}  // namespace

bool Encoding::is_utf8() const { return lower_case(name) == "utf-8" || lower_case(name) == "utf8"; }

std::unique_ptr<Input> decode(std::unique_ptr<BufferedInput> text, Encoding encoding,
                              std::string name) {
  return std::make_unique<Decoder>(std::move(text), std::move(encoding), std::move(name));
}

}  // namespace stoker
