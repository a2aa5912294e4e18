#include "cli/canvas.hpp"

#include <fmt/core.h>
#include <png.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <fstream>
#include <stoker/error.hpp>
#include <string>
#include <system_error>

namespace stoker::cli {
namespace {

// A font of 3x5 dots. Each octal digit is one row of a glyph.
constexpr std::string_view kLetters = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ .,-+_?";
constexpr std::array<int, kLetters.size()> kGlyphs = {
    075557, 026227, 071747, 071717, 055711, 074717, 074757, 071122, 075757, 075717, 025755,
    065656, 034443, 065556, 074647, 074644, 034553, 055755, 072227, 011152, 055655, 044447,
    057755, 065555, 025552, 065644, 025563, 065655, 034216, 072222, 055557, 055552, 055775,
    055255, 055222, 071247, 000000, 000002, 000024, 000700, 002720, 000007, 061202};

}  // namespace

Canvas::Canvas(int width, int height, Colour background)
    : width_(width),
      height_(height),
      pixels_(static_cast<std::size_t>(width) * height, background) {}

void Canvas::fill(int left, int top, int width, int height, Colour colour) {
  for (int y = std::max(top, 0); y < std::min(top + height, height_); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + width, width_); ++x) {
      pixels_[static_cast<std::size_t>(y) * width_ + x] = colour;
    }
  }
}

void Canvas::write(int left, int top, std::string_view text, Colour colour) {
  for (const char letter : text) {
    const auto capital = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    const int glyph = kGlyphs[std::min(kLetters.find(capital), kLetters.size() - 1)];
    for (int dot = 0; dot < 15; ++dot) {
      if ((glyph >> (14 - dot) & 1) != 0) {
        fill(left + dot % 3 * 2, top + 2 + dot / 3 * 2, 2, 2, colour);
      }
    }
    left += kLetterWidth;
  }
}

// libpng's own way to a file removes whatever it fails to write, even a device.
void Canvas::save_png(const std::filesystem::path& path) const {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string png(size, '\0');
  if (png_image_write_to_memory(&image, png.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    throw DataError(fmt::format("cannot write {}: {}.", path.string(), image.message));
  }
  png.resize(size);
  std::ofstream file(path, std::ios::binary);
  const bool opened = file.is_open();
  if (file << png << std::flush) return;
  const std::string cause = std::generic_category().message(errno);
  std::error_code ignored;
  if (opened && std::filesystem::is_regular_file(path, ignored)) {
    std::filesystem::remove(path, ignored);
  }
  throw DataError(fmt::format("cannot write {}: {}. Choose another place.", path.string(), cause));
}

}  // namespace stoker::cli
