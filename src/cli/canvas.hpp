#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

namespace stoker::cli {

using Colour = std::array<std::uint8_t, 3>;

/// An RGB picture to draw on. What falls outside it is not drawn.
class Canvas {
 public:
  /// The room that one letter takes.
  static constexpr int kLetterWidth = 8;
  static constexpr int kLetterHeight = 14;

  Canvas(int width, int height, Colour background);

  void fill(int left, int top, int width, int height, Colour colour);

  /// In capitals. A character that the font lacks shows as a question mark.
  void write(int left, int top, std::string_view text, Colour colour);

  /// Throws DataError, and then leaves no file.
  void save_png(const std::filesystem::path& path) const;

 private:
  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

}  // namespace stoker::cli
