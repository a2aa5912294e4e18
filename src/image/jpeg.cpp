#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>
#include <new>

// These need <cstdio> first.
#include <jerror.h>
#include <jpeglib.h>

#include "image/codecs.hpp"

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

  Raster decode(const Decoding& job) {
    guarded([&] {
      jpeg_create_decompress(&state_);
      state_.progress = &scan_limit_;
      jpeg_mem_src(&state_, reinterpret_cast<const unsigned char*>(job.file.data()),
                   job.file.size());
      jpeg_read_header(&state_, TRUE);
    });
    const Sides sides = checked_sides(state_.image_height, state_.image_width);
    if (state_.out_color_space == JCS_UNKNOWN) refuse_picture("JPEG", "its colours are unknown");
    Box box = decodable_box(job.choose(sides), sides);
    if (state_.out_color_space == JCS_RGB) state_.out_color_space = JCS_EXT_RGBX;
    JDIMENSION left = box.left;
    JDIMENSION width = box.width;
    guarded([&] {
      jpeg_start_decompress(&state_);
      if (width < state_.output_width) jpeg_crop_scanline(&state_, &left, &width);
      if (box.top > 0) jpeg_skip_scanlines(&state_, box.top);
    });
    box.left = static_cast<std::int32_t>(left);  // moved to the edge of a block
    box.width = static_cast<std::int32_t>(width);

    Raster raster = Raster::interleaved(box, state_.output_components, 1, job.memory);
    auto* const lines = job.memory.take<JSAMPROW>(box.height);
    for (std::int32_t y = 0; y < box.height; ++y) lines[y] = raster.line(box.top + y);
    guarded([&] {
      const JDIMENSION count = box.height;
      for (JDIMENSION done = 0; done < count;) {
        done += jpeg_read_scanlines(&state_, lines + done, count - done);
      }
    });
    const bool has_inks = state_.out_color_space == JCS_CMYK;
    if (has_inks) undo_inks(raster, job.stored);
    if (raster.channels == 4 && !(has_inks && job.stored)) raster.channels = 3;
    return raster;
  }

 private:
  // Rows below the box cost nothing, and the rest outside it only their Huffman decoding.
  [[nodiscard]] Box decodable_box(Box wanted, Sides sides) const {
    // Colour is upsampled at the sides of a window as if they were the picture's.
    constexpr std::int32_t kMargin = 2;
    constexpr std::int32_t kNarrowest = 16;
    if (!has_plain_blocks()) return {0, 0, wanted.bottom(), sides.width};
    const std::int32_t right =
        std::min(std::max(wanted.right() + kMargin, kNarrowest), sides.width);
    const std::int32_t left = std::max(std::min(wanted.left - kMargin, right - kNarrowest), 0);
    return {wanted.top, left, wanted.height, right - left};
  }

  // libjpeg-turbo has had faults in skipping through any others.
  [[nodiscard]] bool has_plain_blocks() const {
    const std::span components(state_.comp_info, state_.num_components);
    const auto is_plain = [](const jpeg_component_info& component) {
      return component.h_samp_factor == 1 && component.v_samp_factor == 1;
    };
    const bool one_scan =
        state_.progressive_mode == 0 && state_.comps_in_scan == state_.num_components;
    if (components.size() == 1) return one_scan && is_plain(components[0]);
    return one_scan && state_.max_h_samp_factor <= 2 && state_.max_v_samp_factor <= 2 &&
           std::ranges::all_of(components.subspan(1), is_plain);
  }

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
    if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&state_), message.data());
    refuse_picture("JPEG", message.data());
  }

  // JPEG files hold inks inverted, as Adobe's programs wrote them.
  static void undo_inks(const Raster& raster, bool stored) {
    const std::span values(raster.line(raster.box.top), raster.row_stride * raster.box.height);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const int black = values[i | 3];
      values[i] =
          static_cast<std::uint8_t>(stored ? 255 - values[i] : (values[i] * black + 127) / 255);
    }
  }

  jpeg_decompress_struct state_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr scan_limit_{limit_scans, 0, 0, 0, 0};
  std::jmp_buf escape_{};
};

}  // namespace

Raster decode_jpeg(const Decoding& job) { return JpegReader().decode(job); }

}  // namespace stoker
