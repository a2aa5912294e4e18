#include "core/messages.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace stoker {
namespace {

// The C0 and C1 controls, which a terminal would act on.
bool is_control(std::string_view character) {
  const auto first = static_cast<unsigned char>(character[0]);
  return first < 0x20 || first == 0x7f ||
         (first == 0xc2 && static_cast<unsigned char>(character[1]) < 0xa0);
}

std::string escaped(char byte) {
  const std::size_t named = std::string_view("\n\r\t").find(byte);
  if (named != std::string_view::npos) return {'\\', "nrt"[named]};
  return formatted("\\x{:02x}", static_cast<unsigned char>(byte));
}

// Around an option. They hold controls, so `in_quotes` keeps them out of any text from a file.
constexpr std::string_view kOptionStart = "\x02option:";
constexpr char kOptionEnd = '\x03';

}  // namespace

std::string printable(Option option) {
  return formatted("{}{}{}", kOptionStart, option.name, kOptionEnd);
}

std::string spell_options(std::string_view text, const OptionSpelling& spelling) {
  std::string spelled;
  while (true) {
    const std::size_t start = text.find(kOptionStart);
    const std::size_t end = text.find(kOptionEnd, start);
    if (end == std::string_view::npos) return spelled.append(text);
    spelled.append(text, 0, start)
        .append(spelling(text.substr(0, end).substr(start + kOptionStart.size())));
    text.remove_prefix(end + 1);
  }
}

std::string in_backticks(std::string_view option) { return formatted("`{}`", option); }

Error::Error(const std::string& message)
    : std::runtime_error(spell_options(message, in_backticks)),
      message_(std::make_shared<const std::string>(message)) {}

std::string Error::what_with(const OptionSpelling& spelling) const {
  return spell_options(*message_, spelling);
}

std::string printable(const Shape& shape) {
  std::string text;
  for (const std::int64_t extent : shape) {
    if (!text.empty()) text += 'x';
    text += extent == kVariable ? "?" : std::to_string(extent);
  }
  return shape.empty() ? "scalar" : text;
}

std::string printable(const Field& field) {
  return formatted("{}: {} {}", field.name, field.dtype, field.shape);
}

void require_within(std::string_view subject, Option option, std::int64_t value, std::int64_t least,
                    std::int64_t most, std::string_view most_in_words) {
  if (value >= least && value <= most) return;
  throw option_error("{}: {} is {}. Set it to between {} and {}.", subject, option, value, least,
                     most_in_words.empty() ? std::to_string(most) : std::string(most_in_words));
}

std::string in_quotes(std::string_view text, std::size_t most_bytes) {
  std::string result = "\"";
  std::size_t at = 0;
  while (at < text.size() && at < most_bytes) {
    const std::string_view character = text.substr(at, utf8_length(text.substr(at)));
    if (character.empty() || is_control(character)) {
      result += escaped(text[at++]);
    } else {
      result += character;
      at += character.size();
    }
  }
  return result + (at < text.size() ? "...\"" : "\"");
}

std::string quoted_path(const std::filesystem::path& path) {
  return in_quotes(path.native(), 1024);
}

std::string readable_bytes(std::size_t bytes) {
  if (bytes < 1024) return formatted("{} bytes", bytes);
  double size = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (bytes /= 1024; bytes >= 1024; bytes /= 1024, ++unit) size /= 1024;
  return formatted("{:.1f} {}iB", size, "KMGTPE"[unit]);
}

}  // namespace stoker
