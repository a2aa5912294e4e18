#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "stoker/schema.hpp"

// The pieces that messages are made of. None depends on the locale.
namespace stoker {

void append(std::string& text, const Shape& shape);  // "1x28x28", or "scalar"
void append(std::string& text, const Field& field);  // "data: u8 1x28x28"

template <class Part>
void append(std::string& text, const Part& part) {
  if constexpr (std::is_same_v<Part, DType>) {
    text += name_of(part);
  } else if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
    std::array<char, 32> digits;
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), part).ptr);
  } else {
    text += part;
  }
}

template <class... Parts>
std::string str(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

/// The items, separated by commas. Those past the first `most` are only counted.
template <class Item>
std::string list_of(const std::vector<Item>& items, std::size_t most = 12) {
  std::string text;
  for (std::size_t i = 0; i < items.size() && i < most; ++i) {
    text += str(i > 0 ? ", " : "", items[i]);
  }
  return items.size() > most ? str(text, " and ", items.size() - most, " more") : text;
}

/// Untrusted text, made safe to print: in quotes, with controls and bad UTF-8 escaped, cut short.
std::string in_quotes(std::string_view text, std::size_t most_bytes = 60);

/// As `in_quotes`, with room for any reasonable path.
std::string quoted_path(const std::filesystem::path& path);

/// Such as "45.3 MiB".
std::string readable_bytes(std::size_t bytes);

/// The length of the UTF-8 character that starts `text`, or 0 if none does.
std::size_t utf8_length(std::string_view text);

/// With A to Z lowered.
std::string lower_case(std::string_view text);

void append_utf8(std::string& text, char32_t code);

inline std::span<const std::byte> as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::byte*>(text.data()), text.size()};
}

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace stoker
