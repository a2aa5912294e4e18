#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace stoker {

/// Many short texts in one block, each known by where it starts. They hold no zero byte.
class NamePool {
 public:
  std::size_t add(std::string_view name) {
    const std::size_t start = text_.size();
    text_.append(name).push_back('\0');
    return start;
  }
  [[nodiscard]] const char* at(std::size_t start) const { return &text_[start]; }
  /// Orders `starts` by the bytes of their texts, of which the first `alike` are the same in all.
  void sort(std::span<std::size_t> starts, std::size_t alike) const;

 private:
  std::string text_;
};

}  // namespace stoker
