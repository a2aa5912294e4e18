#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace stoker {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// The length of the UTF-8 character that starts `text`, or 0 if none does.
std::size_t utf8_length(std::string_view text);

bool is_utf8(std::string_view text);

/// With A to Z lowered.
std::string lower_case(std::string_view text);

inline std::span<const std::byte> as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::byte*>(text.data()), text.size()};
}

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace stoker
