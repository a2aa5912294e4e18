#include "core/text.hpp"

namespace stoker {
namespace {

// The C0 and C1 controls, which a terminal would act on.
bool is_control(std::string_view character) {
  const auto first = static_cast<unsigned char>(character[0]);
  return first < 0x20 || first == 0x7f ||
         (first == 0xc2 && static_cast<unsigned char>(character[1]) < 0xa0);
}

void append_escaped(std::string& text, char byte) {
  constexpr std::string_view kNamed = "\n\r\t";
  constexpr std::string_view kDigits = "0123456789abcdef";
  const auto value = static_cast<unsigned char>(byte);
  if (const std::size_t named = kNamed.find(byte); named != std::string_view::npos) {
    text += {'\\', "nrt"[named]};
  } else {
    text += {'\\', 'x', kDigits[value / 16], kDigits[value % 16]};
  }
}

}  // namespace

void append(std::string& text, const Shape& shape) {
  if (shape.empty()) text += "scalar";
  for (std::size_t i = 0; i < shape.size(); ++i) text += str(i > 0 ? "x" : "", shape[i]);
}

void append(std::string& text, const Field& field) {
  text += str(field.name, ": ", field.dtype, " ", field.shape);
}

std::size_t utf8_length(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (text.size() < length) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  const bool overlong = code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  return overlong || surrogate || code > 0x10ffff ? 0 : length;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered;
}

void append_utf8(std::string& text, char32_t code) {
  const int extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const char32_t lead = extra == 0 ? 0 : 0xff80 >> extra;
  text += static_cast<char>(lead | code >> (6 * extra));
  for (int i = extra - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

std::string in_quotes(std::string_view text, std::size_t most_bytes) {
  std::string result = "\"";
  std::size_t at = 0;
  while (at < text.size() && at < most_bytes) {
    const std::string_view character = text.substr(at, utf8_length(text.substr(at)));
    if (character.empty() || is_control(character)) {
      append_escaped(result, text[at++]);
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
  if (bytes < 1024) return str(bytes, " bytes");
  double size = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (bytes /= 1024; bytes >= 1024; bytes /= 1024, ++unit) size /= 1024;
  const auto tenths = static_cast<int>(size * 10 + 0.5);  // NOLINT(bugprone-incorrect-roundings)
  return str(tenths / 10, ".", tenths % 10, " ", "KMGTPE"[unit], "iB");
}

}  // namespace stoker
