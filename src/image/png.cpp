#include <png.h>

#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <new>

#include "core/messages.hpp"
#include "image/pictures.hpp"

namespace stoker {
namespace {

// libpng's simplified interface would apply gamma and blend alpha; this keeps the stored values.
class PngReader {
 public:
  explicit PngReader(std::span<const std::byte> file)
      : left_(file),
        state_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, give_up,
                                      [](png_structp /*state*/, png_const_charp /*warning*/) {})),
        info_(png_create_info_struct(state_)) {}
  ~PngReader() { png_destroy_read_struct(&state_, &info_, nullptr); }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;

  Bitmap decode() {
    if (info_ == nullptr) throw std::bad_alloc();
    guarded([&] {
      png_set_read_fn(state_, this, read_bytes);
      png_set_keep_unknown_chunks(state_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_read_info(state_, info_);
    });
    Bitmap picture{0, png_get_image_height(state_, info_), png_get_image_width(state_, info_), {}};
    check_picture_size(picture.height, picture.width);
    if (png_get_bit_depth(state_, info_) > 8) {
      throw data_error("the PNG has 16 bits a channel, and u8 would lose half. Give a {}.",
                       Option("decoder"));
    }
    picture.from_palette = palette_changes_values();
    int passes = 0;
    guarded([&] {
      png_set_expand(state_);
      png_set_strip_alpha(state_);
      passes = png_set_interlace_handling(state_);
      png_read_update_info(state_, info_);
    });
    picture.channels = png_get_channels(state_, info_);
    picture.pixels.resize(picture.channels * picture.height * picture.width);
    guarded([&] {
      for (std::size_t line = 0; line < passes * picture.height; ++line) {
        const std::size_t y = line % picture.height;
        png_read_row(state_, &picture.pixels[y * picture.width * picture.channels], nullptr);
      }
    });
    return picture;
  }

 private:
  [[nodiscard]] bool palette_changes_values() const {
    png_colorp colours = nullptr;
    int count = 0;
    if (png_get_color_type(state_, info_) != PNG_COLOR_TYPE_PALETTE) return false;
    png_get_PLTE(state_, info_, &colours, &count);
    for (int i = 0; i < count; ++i) {
      if (colours[i].red != i || colours[i].green != i || colours[i].blue != i) return true;
    }
    return false;
  }

  [[noreturn]] static void give_up(png_structp state, png_const_charp message) {
    auto& kept = static_cast<PngReader*>(png_get_error_ptr(state))->message_;
    std::snprintf(kept.data(), kept.size(), "%s", message);
    png_longjmp(state, 1);
  }

  static void read_bytes(png_structp state, png_bytep out, std::size_t count) {
    std::span<const std::byte>& left = static_cast<PngReader*>(png_get_io_ptr(state))->left_;
    if (count > left.size()) png_error(state, "it is truncated");
    std::memcpy(out, left.data(), count);
    left = left.subspan(count);
  }

  // `calls` must own nothing that has a destructor.
  template <class Calls>
  void guarded(const Calls& calls) {
    if (setjmp(png_jmpbuf(state_)) == 0) return calls();
    throw data_error("the PNG cannot be decoded ({}). Replace it, or leave it out with {}.",
                     message_.data(), Option("key_filter"));
  }

  std::span<const std::byte> left_;
  std::array<char, 128> message_{};
  png_structp state_;
  png_infop info_;
};

}  // namespace

Bitmap decode_png(std::span<const std::byte> file) { return PngReader(file).decode(); }

}  // namespace stoker
