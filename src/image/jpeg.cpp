#include <array>
#include <csetjmp>
#include <cstdio>

// These need <cstdio> first.
#include <jerror.h>
#include <jpeglib.h>

#include "core/messages.hpp"
#include "image/pictures.hpp"

namespace stoker {
namespace {

// After any other warning libjpeg would go on with grey in place of what it could not read.
bool loses_no_pixels(int warning) {
  return warning == JWRN_EXTRANEOUS_DATA || warning == JWRN_JFIF_MAJOR ||
         warning == JWRN_NOT_SEQUENTIAL || warning == JWRN_ADOBE_XFORM;
}

// libjpeg reports errors by a callback that must not return, and exceptions cannot cross C code.
class JpegReader {
 public:
  JpegReader() {
    state_.err = jpeg_std_error(&errors_);
    state_.client_data = this;
    errors_.error_exit = give_up;
    errors_.emit_message = [](j_common_ptr state, int level) {
      if (level < 0 && !loses_no_pixels(state->err->msg_code)) give_up(state);
    };
  }
  ~JpegReader() { jpeg_destroy_decompress(&state_); }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;

  Bitmap decode(std::span<const std::byte> file) {
    guarded([&] {
      jpeg_create_decompress(&state_);
      state_.progress = &scan_limit_;
      jpeg_mem_src(&state_, reinterpret_cast<const unsigned char*>(file.data()), file.size());
      jpeg_read_header(&state_, TRUE);
    });
    check_picture_size(state_.image_height, state_.image_width);
    guarded([&] { jpeg_start_decompress(&state_); });
    Bitmap picture{static_cast<std::size_t>(state_.output_components),
                   state_.output_height,
                   state_.output_width,
                   {}};
    picture.pixels.resize(picture.channels * picture.height * picture.width);
    guarded([&] {
      while (state_.output_scanline < state_.output_height) {
        JSAMPROW line = &picture.pixels[state_.output_scanline * picture.width * picture.channels];
        jpeg_read_scanlines(&state_, &line, 1);
      }
    });
    if (state_.out_color_space == JCS_CMYK) inks_to_rgb(picture);
    return picture;
  }

 private:
  [[noreturn]] static void give_up(j_common_ptr state) {
    std::longjmp(static_cast<JpegReader*>(state->client_data)->escape_, 1);
  }

  // Each scan of a progressive file costs a pass over the picture, and a small file can hold many.
  static void limit_scans(j_common_ptr state) {
    constexpr int kMostScans = 100;
    if (reinterpret_cast<j_decompress_ptr>(state)->input_scan_number <= kMostScans) return;
    state->err->msg_code = JERR_BAD_PROG_SCRIPT;
    give_up(state);
  }

  // `calls` must own nothing that has a destructor.
  template <class Calls>
  void guarded(const Calls& calls) {
    if (setjmp(escape_) == 0) return calls();
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&state_), message.data());
    throw data_error("the JPEG cannot be decoded ({}). Replace it, or leave it out with {}.",
                     message.data(), Option("key_filter"));
  }

  // JPEG files hold inks inverted, as Adobe's programs wrote them.
  static void inks_to_rgb(Bitmap& picture) {
    std::vector<std::uint8_t>& pixels = picture.pixels;
    for (std::size_t i = 0; i < picture.height * picture.width; ++i) {
      const int black = pixels[4 * i + 3];
      for (std::size_t c = 0; c < 3; ++c) {
        pixels[3 * i + c] = static_cast<std::uint8_t>((pixels[4 * i + c] * black + 127) / 255);
      }
    }
    picture.channels = 3;
    pixels.resize(3 * picture.height * picture.width);
  }

  jpeg_decompress_struct state_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr scan_limit_{limit_scans, 0, 0, 0, 0};
  std::jmp_buf escape_{};
};

}  // namespace

Bitmap decode_jpeg(std::span<const std::byte> file) { return JpegReader().decode(file); }

}  // namespace stoker
